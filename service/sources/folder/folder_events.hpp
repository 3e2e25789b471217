#pragma once

#include <map>
#include <vector>

#include "service/base/time.hpp"
#include "service/sources/frame_layout.hpp"

namespace oresight {

struct FolderEvent {
    enum class Kind { created, written, closed, moved_in, removed };
    Kind kind = Kind::written;
    WatchedFile file;
};

/// What the file system that holds a camera's files can be relied on for.
struct Volume {
    /// Its files' times are then by this machine's clock, and inotify sees every writer.
    bool is_local = true;
    /// Others make the numbers up, and give a file a new one after a remount or when memory is short.
    bool keeps_inodes = true;
    /// ZFS would first write everything to the disk.
    bool finds_holes_at_once = true;
};

/// The folders of a watched directory that may hold frames, and what inotify reports of them.
class FolderEvents {
public:
    struct Batch {
        std::vector<FolderEvent> events;
        /// Files that were in a new folder before it could be watched.
        std::vector<WatchedFile> found;
        /// New pictures that are no frames, and new folders that hold none.
        std::vector<std::string> strays;
        std::vector<std::string> other_folders;
        /// Some were lost, so only a scan can tell what is there.
        bool is_incomplete = false;
        /// None of them happened before this.
        Clock::time_point since;
    };

    /// Throws `Error` where a camera's folder is missing or unreadable. One that is polled reports no events.
    FolderEvents(FrameLayout layout, bool is_polled);

    [[nodiscard]] const FrameLayout& layout() const { return layout_; }
    [[nodiscard]] Path path_of(const WatchedFile& file) const {
        return layout_.root() / layout_.path_of(file);
    }
    [[nodiscard]] int descriptor() const { return inotify_.get(); }
    /// False on a network share, whose other writers this kernel does not see, and where inotify is used up.
    [[nodiscard]] bool sees_every_writer() const { return sees_every_writer_; }
    [[nodiscard]] const Volume& volume(Side side) const { return volumes_[side]; }
    /// False once a camera's folder has been removed, replaced or mounted over.
    [[nodiscard]] bool is_current() const;

    /// Does not wait.
    Batch take(Clock::time_point now);

private:
    /// With the folders in it that may hold frames.
    void follow(const std::string& folder);
    void leave(const std::string& folder);
    void note(std::uint32_t mask, const std::string& path, Batch& batch);
    void note_new_folder(const std::string& folder, Batch& batch);

    const FrameLayout layout_;
    Each<Side, FileDescriptor> handles_;
    Each<Side, Volume> volumes_;
    FileDescriptor inotify_;
    std::map<int, std::string> watches_;
    bool sees_every_writer_;
    Clock::time_point drained_at_ = Clock::now();
};

}  // namespace oresight
