#pragma once

#include <deque>

#include "service/domain/alarms.hpp"
#include "service/sources/frame_layout.hpp"

namespace oresight {

/// Raises an alarm where a watched folder's pictures are ignored, or have names that do not pair. It has no
/// clock, and only the watcher's thread calls it.
class NameWatch {
public:
    static constexpr std::chrono::seconds period{1};

    NameWatch(Alarms& alarms, const std::string& lane)
        : ignored_alarm_(alarms, "files_ignored", lane), unpaired_alarm_(alarms, "names_unpaired", lane) {}

    /// For one that has been judged before.
    void note_old_frame() { has_frames_ = true; }
    void note_frame(const WatchedFile& file);
    /// A picture that has just come, and is no frame.
    void note_stray(std::string path);
    /// What a whole scan came across: so many strays, some of them, and the folders that it did not enter.
    void note_scan(std::size_t stray_count, std::vector<std::string> strays,
                   std::vector<std::string> other_folders);
    void note_other_folder(std::string folder);

    /// Call it once each `period`.
    void review(const FrameLayout& layout, Clock::time_point now);

private:
    void review_strays(const FrameLayout& layout, Clock::time_point now);
    void review_pairing(const FrameLayout& layout);

    const AlarmSwitch ignored_alarm_;
    const AlarmSwitch unpaired_alarm_;

    Each<Side, std::deque<WatchedFile>> frames_;
    bool has_new_frames_ = false;
    std::string pairing_advice_;

    std::deque<std::string> strays_;
    std::optional<std::size_t> scanned_strays_;
    std::vector<std::string> other_folders_;
    /// The latest change to any of the other folders that holds strays.
    std::optional<WallTime> other_folders_changed_;
    bool has_new_strays_ = false;
    bool has_frames_ = false;
    std::optional<Clock::time_point> last_stray_;
    Clock::time_point next_advice_;
};

}  // namespace oresight
