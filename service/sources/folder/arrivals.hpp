#pragma once

#include <map>

#include "service/domain/intake.hpp"
#include "service/sources/folder/folder_events.hpp"
#include "service/sources/folder/judged_files.hpp"
#include "service/sources/folder/name_watch.hpp"

namespace oresight {

/// Follows watched files until each is whole, dates it, and hands it in. It has no clock, and only the
/// watcher's thread calls it.
class Arrivals {
public:
    struct Timing {
        /// How long a file must stay unchanged where nothing else shows that its writer is done.
        Milliseconds settle;
        /// How long a file that ends too early gets to be finished.
        Milliseconds pair_timeout;
        /// A file that was written this long before it was put in place is no live frame.
        Milliseconds stale_after;
    };
    struct Moment {
        Clock::time_point steady;
        WallTime wall;
    };

    Arrivals(const FolderEvents& folders, JudgedFiles& judged, NameWatch& names, PairingIntake& intake,
             Timing timing, AlarmSwitch age_alarm)
        : folders_(folders),
          judged_(judged),
          names_(names),
          intake_(intake),
          timing_(timing),
          age_alarm_(std::move(age_alarm)) {}

    void note(const FolderEvents::Batch& batch, Clock::time_point now);
    /// Files of one id that a scan found. They have come `since` then, or else while nobody watched.
    void note_found(std::span<const WatchedFile> files, std::optional<Clock::time_point> since,
                    Clock::time_point now);

    /// Hands in the files that have become ready, and returns when to look again.
    Clock::time_point review(Moment moment);
    [[nodiscard]] std::size_t size() const { return pending_.size(); }

private:
    enum class Writer { unknown, at_work, done };

    struct Pending {
        Trigger trigger;
        std::uint64_t turn = 0;
        Writer writer = Writer::unknown;
        /// An event showed new content, so even a file with its old size and time is a new picture.
        bool was_written = false;
        /// An event showed it to be another file than any that had this name.
        bool is_new = false;
        bool was_unwatched = false;
        bool reuses_name = false;
        bool is_repeat = false;
        /// Its first part has been handed in already.
        bool is_finished_late = false;
        FileStamp stamp;
        Clock::time_point last_change;
        /// Any change that has not been seen yet came after this.
        Clock::time_point unseen_since;
        /// When it first had any bytes. A writer may open it before its trigger.
        Clock::time_point exposure = Clock::time_point::max();
        /// From its last write until it was put in place, by the file system's own clock.
        Clock::duration age_in_place{};
        Clock::time_point next_look;  ///< zero until it has been looked at since its last close
    };
    enum class State { gone, waiting, ready };

    Pending& track(const WatchedFile& file, Clock::time_point since, Clock::time_point now);
    State look_at(const WatchedFile& file, Pending& pending, Moment now);
    void note_if_unfinished(const WatchedFile& file, Pending& pending, const FileDescriptor& opened,
                            FileStatus status, Clock::time_point now);
    [[nodiscard]] WallTime last_change_of_folders(const WatchedFile& file) const;
    void date(const WatchedFile& file, Pending& pending, const FileStatus& status, Moment now) const;
    [[nodiscard]] bool is_whole(const Pending& pending, bool may_be_raw, const Volume& volume,
                                const FileDescriptor& file, const FileStatus& status,
                                std::optional<bool> is_held, Clock::time_point now) const;
    State compare(const WatchedFile& file, Pending& pending, const FileStamp& judged);
    bool has_been_overwritten(const WatchedFile& file, bool by_renaming);
    void hand_in_lost_version(const WatchedFile& file);
    void hand_in_by_turn(std::span<WatchedFile> files);
    void hand_in(std::span<const WatchedFile> twins);
    [[nodiscard]] Frame frame_of(std::span<const WatchedFile> twins) const;
    [[nodiscard]] Path path_of(const WatchedFile& file) const { return folders_.path_of(file); }

    const FolderEvents& folders_;
    JudgedFiles& judged_;
    NameWatch& names_;
    PairingIntake& intake_;
    const Timing timing_;
    const AlarmSwitch age_alarm_;
    bool has_age_alarm_ = true;  // an earlier watch of this folder may have left it
    std::map<WatchedFile, Pending> pending_;
    /// As they were when they were handed in.
    std::map<WatchedFile, FileStatus> unfinished_;
    std::uint64_t turns_ = 0;
};

}  // namespace oresight
