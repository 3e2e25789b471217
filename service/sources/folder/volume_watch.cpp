#include "service/sources/folder/volume_watch.hpp"

#include <fmt/core.h>

namespace oresight {

void VolumeWatch::note_free_bytes(std::uintmax_t free_bytes) {
    constexpr std::size_t fewest_samples = 3;
    constexpr double warning_minutes = 120;
    constexpr double nearly_full = 64 * megabyte;

    const auto left = static_cast<double>(free_bytes);
    free_bytes_.add(left);
    const auto& history = free_bytes_.values();
    const double minutes = Seconds(period).count() / 60 * static_cast<double>(history.size() - 1);
    const double used_each_minute = history.size() < fewest_samples ? 0 : (history.front() - left) / minutes;

    // Files that come and go are no trend.
    const bool has_fallen = history.front() - left > left / 50;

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
