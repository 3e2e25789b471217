#pragma once

#include <vector>

#include "service/base/files.hpp"
#include "service/base/time.hpp"
#include "service/domain/names.hpp"
#include "service/domain/receipt.hpp"

namespace oresight {

struct FolderEvent {
    enum class Kind { created, written, closed, moved_in, removed };
    Kind kind = Kind::written;
    WatchedFile file;
};

/// The side folders of a watched directory, and what inotify reports of the frames in them.
class FolderEvents {
public:
    struct Batch {
        std::vector<FolderEvent> events;
        /// Some were lost, so only a scan can tell what is there.
        bool is_incomplete = false;
        /// None of them happened before this.
        Clock::time_point since;
    };

    /// Throws `Error` where a folder is missing or unreadable. One that is polled reports no events.
    FolderEvents(const Path& root, int cameras, bool is_polled);

    [[nodiscard]] const Path& folder(Side side) const { return folders_[side]; }
    [[nodiscard]] int descriptor() const { return inotify_.get(); }
    /// False on a network share, whose other writers this kernel does not see, and where inotify is used up.
    [[nodiscard]] bool sees_every_writer() const { return sees_every_writer_; }
    /// The files' times are then by this machine's clock.
    [[nodiscard]] bool is_local() const { return is_local_; }
    /// False once a folder has been removed, replaced or mounted over.
    [[nodiscard]] bool is_current() const;

    /// Does not wait.
    Batch take(Clock::time_point now);

private:
    Each<Side, Path> folders_;
    Each<Side, FileDescriptor> handles_;
    Each<Side, int> watches_{-1, -1};
    FileDescriptor inotify_;
    bool sees_every_writer_ = true;
    bool is_local_ = true;
    Clock::time_point drained_at_ = Clock::now();
};

}  // namespace oresight
