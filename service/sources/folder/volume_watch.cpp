#include "service/sources/folder/volume_watch.hpp"

#include <fmt/core.h>

namespace oresight {

void VolumeWatch::note_free_bytes(std::uintmax_t free_bytes) {
    constexpr std::size_t fewest_samples = 3;
    constexpr std::size_t most_samples = 30;
    constexpr double warning_minutes = 120;
    constexpr double nearly_full = 64 * megabyte;

    const auto left = static_cast<double>(free_bytes);
    history_.push_back(left);
    if (history_.size() > most_samples) history_.pop_front();
    const double minutes = Seconds(period).count() / 60 * static_cast<double>(history_.size() - 1);
    const double used_each_minute =
        history_.size() < fewest_samples ? 0 : (history_.front() - left) / minutes;

    // Files that come and go are no trend.
    const bool has_fallen = history_.front() - left > left / 50;

    if (left < nearly_full || (has_fallen && left < used_each_minute * warning_minutes)) {
        alarm_.raise(fmt::format(
            "the volume of {} has {:.0f} MB free and will be full in about {:.0f} minutes; make room, {}",
            folder_.string(), left / megabyte, used_each_minute > 0 ? left / used_each_minute : 0,
            deletes_frames_ ? "and see what else writes to it" : "or set 'after: delete'"));
    } else if (left > used_each_minute * 2 * warning_minutes) {
        alarm_.clear();
    }
}

}  // namespace oresight
