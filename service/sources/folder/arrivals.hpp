#pragma once

#include <map>

#include "service/domain/intake.hpp"
#include "service/sources/folder/claims.hpp"
#include "service/sources/folder/folder_events.hpp"

namespace oresight {

/// Follows watched files until each is whole, then hands it in. Only the watcher's thread calls it.
class Arrivals {
public:
    struct Timing {
        /// How long a file must stay unchanged where nothing else shows that its writer is done.
        Milliseconds settle;
        /// How long a file that ends too early gets to be finished.
        Milliseconds pair_timeout;
    };

    Arrivals(const FolderEvents& folders, Claims& claims, Intake& intake, Timing timing)
        : folders_(folders), claims_(claims), intake_(intake), timing_(timing) {}

    /// It `is_caught_up` where no scan is under way or owed.
    void note(std::span<const FolderEvent> events, bool is_caught_up);
    /// Files of one id that a scan found.
    void note_found(std::span<const WatchedFile> files, bool are_stale);

    /// Hands in the files that have become ready, and returns when to look again.
    Clock::time_point review();
    [[nodiscard]] std::size_t size() const { return pending_.size(); }

private:
    enum class Writer { unknown, at_work, done };

    struct Pending {
        std::uint64_t turn = 0;
        Writer writer = Writer::unknown;
        /// An event showed new content, so even a file with its old size and time is a new picture.
        bool was_written = false;
        bool is_stale = false;
        bool reuses_name = false;
        FileStamp stamp;
        Clock::time_point last_change = Clock::now();
        /// When it was first seen to have any bytes. A writer may open it before its trigger.
        Clock::time_point first_bytes = Clock::time_point::max();
        Clock::time_point next_look;  ///< zero until it has been looked at since its last close
    };
    enum class State { gone, waiting, ready };

    Pending& track(const WatchedFile& file);
    State look_at(const WatchedFile& file, Pending& pending);
    bool has_been_overwritten(const WatchedFile& file, bool by_renaming);
    void hand_in_lost_version(const WatchedFile& file);
    void hand_in_by_turn(std::span<WatchedFile> files);
    void hand_in(std::span<const WatchedFile> twins);
    [[nodiscard]] Frame frame_of(std::span<const WatchedFile> twins, const VersionCheck& is_meant = {}) const;
    [[nodiscard]] Path path_of(const WatchedFile& file) const {
        return folders_.folder(file.side) / file.name;
    }

    const FolderEvents& folders_;
    Claims& claims_;
    Intake& intake_;
    Timing timing_;
    std::map<WatchedFile, Pending> pending_;
    std::uint64_t turns_ = 0;
};

}  // namespace oresight
