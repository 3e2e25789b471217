#include "service/capture/volume_watch.hpp"

#include <fmt/core.h>

namespace oresight {

void VolumeWatch::note_free_bytes(std::uintmax_t free_bytes) {
    constexpr std::size_t most_samples = 30;
    constexpr double warning_minutes = 120;
    constexpr double nearly_full = 64 * megabyte;

    const auto left = static_cast<double>(free_bytes);
    history_.push_back(left);
    if (history_.size() > most_samples) history_.pop_front();
    // Files that come and go are no trend, so both halves of the history must show it.
    const std::size_t half = (history_.size() - 1) / 2;
    const double middle = history_.rbegin()[static_cast<std::ptrdiff_t>(half)];
    const double start = history_.rbegin()[static_cast<std::ptrdiff_t>(2 * half)];
    const double minutes = Seconds(period).count() / 60 * static_cast<double>(half);
    const double used_each_minute =
        half == 0 ? 0 : std::max(std::min(start - middle, middle - left), 0.0) / minutes;

    if (left < nearly_full || left < used_each_minute * warning_minutes) {
        alarm_.raise(fmt::format(
            "the volume of {} has {:.0f} MB free and will be full in about {:.0f} minutes; make room, or set "
            "'after: delete'",
            folder_.string(), left / megabyte, used_each_minute > 0 ? left / used_each_minute : 0));
    } else if (left > used_each_minute * 2 * warning_minutes) {
        alarm_.clear();
    }
}

}  // namespace oresight
