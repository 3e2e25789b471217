#pragma once

#include <vector>

#include "service/base/files.hpp"
#include "service/domain/receipt.hpp"

namespace oresight {

struct FolderEvent {
    enum class Kind { written, closed, moved_in, touched, removed };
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
    };

    /// Throws `Error` where a folder is missing or unreadable. One that is polled reports no events.
    FolderEvents(const Path& root, int cameras, bool is_polled);

    [[nodiscard]] const Path& folder(Side side) const { return folders_[side]; }
    [[nodiscard]] int descriptor() const { return inotify_.get(); }
    /// False on a network share, whose other writers this kernel does not see, and where inotify is used up.
    [[nodiscard]] bool sees_every_writer() const { return sees_every_writer_; }
    /// False once a folder has been removed, replaced or mounted over.
    [[nodiscard]] bool is_current() const;

    /// Does not wait.
    Batch take();

private:
    Each<Side, Path> folders_;
    Each<Side, FileDescriptor> handles_;
    Each<Side, int> watches_{-1, -1};
    FileDescriptor inotify_;
    bool sees_every_writer_ = true;
};

}  // namespace oresight
