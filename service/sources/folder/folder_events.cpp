#include "service/sources/folder/folder_events.hpp"

#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "service/base/text.hpp"

namespace oresight {
namespace {

/// Any kind not known to be local is polled, which is slower but misses nothing.
Volume volume_of(const FileDescriptor& folder) {
    constexpr long zfs_magic = 0x2fc12fc1;
    struct statfs volume {};
    fstatfs(folder.get(), &volume);
    const auto is_among = [&](std::initializer_list<long> kinds) {
        return std::ranges::count(kinds, volume.f_type) > 0;
    };
    return {.is_local = is_among({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                  zfs_magic, TMPFS_MAGIC, RAMFS_MAGIC, OVERLAYFS_SUPER_MAGIC,
                                  MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC}),
            .keeps_inodes = !is_among(
                {MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, FUSE_SUPER_MAGIC}),
            .finds_holes_at_once = volume.f_type != zfs_magic};
}

FolderEvent::Kind kind_of(std::uint32_t mask) {
    using enum FolderEvent::Kind;
    if ((mask & IN_CLOSE_WRITE) != 0) return closed;
    if ((mask & IN_MOVED_TO) != 0) return moved_in;
    if ((mask & IN_CREATE) != 0) return created;
    return (mask & IN_MODIFY) != 0 ? written : removed;
}

}  // namespace

FolderEvents::FolderEvents(FrameLayout layout, bool is_polled)
    : layout_(std::move(layout)),
      inotify_(is_polled ? -1 : inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      sees_every_writer_(inotify_) {
    for (const Side side : sides_of(layout_.cameras())) {
        const Path folder = layout_.root() / layout_.folder(side);
        handles_[side] = open_to_read(folder);
        if (!handles_[side]) throw Error("{}: {}", folder.string(), last_error());
        volumes_[side] = volume_of(handles_[side]);
        sees_every_writer_ = sees_every_writer_ && volumes_[side].is_local;
    }
    follow("");
}

void FolderEvents::follow(const std::string& folder) {
    constexpr std::uint32_t wanted = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE |
                                     IN_MOVED_FROM | IN_EXCL_UNLINK | IN_ONLYDIR;
    if (!inotify_) return;
    const int watch = inotify_add_watch(inotify_.get(), (layout_.root() / folder).c_str(), wanted);
    if (watch < 0) {
        // A scan reports a folder that cannot be read.
        if (errno != ENOENT && errno != ENOTDIR && folder != "lost+found/") sees_every_writer_ = false;
        return;
    }
    watches_[watch] = folder;
    if (!layout_.may_hold_folders(folder)) return;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(layout_.root() / folder, error)) {
        const std::string inner = folder + entry.path().filename().string() + '/';
        if (entry.is_directory(error) && layout_.may_hold_frames(inner)) follow(inner);
    }
}

void FolderEvents::leave(const std::string& folder) {
    for (const auto& [watch, path] : watches_) {
        if (path.starts_with(folder)) inotify_rm_watch(inotify_.get(), watch);
    }
    std::erase_if(watches_, [&](const auto& entry) { return entry.second.starts_with(folder); });
}

bool FolderEvents::is_current() const {
    // The open handle keeps the old folder's inode number from being reused.
    return std::ranges::all_of(both_sides, [this](Side side) {
        struct stat opened {};
        struct stat named {};
        return !handles_[side] || (fstat(handles_[side].get(), &opened) == 0 &&
                                   stat((layout_.root() / layout_.folder(side)).c_str(), &named) == 0 &&
                                   opened.st_ino == named.st_ino && opened.st_dev == named.st_dev);
    });
}

FolderEvents::Batch FolderEvents::take(Clock::time_point now) {
    Batch batch{.since = drained_at_};
    std::array<char, 65536> buffer;
    const ssize_t size = read(inotify_.get(), buffer.data(), buffer.size());
    if (size < std::ssize(buffer) / 2) drained_at_ = now;
    for (const char* next = buffer.data(); next < buffer.data() + std::max<ssize_t>(size, 0);) {
        inotify_event event{};
        std::memcpy(&event, next, sizeof event);
        const std::string_view name = event.len > 0 ? next + sizeof event : "";
        next += sizeof event + event.len;
        if ((event.mask & IN_Q_OVERFLOW) != 0) {
            batch.is_incomplete = true;
            follow("");
        }
        if ((event.mask & IN_IGNORED) != 0) watches_.erase(event.wd);
        if (const auto folder = watches_.find(event.wd); folder != watches_.end() && !name.empty()) {
            note(event.mask, folder->second + std::string(name), batch);
        }
    }
    return batch;
}

void FolderEvents::note(std::uint32_t mask, const std::string& path, Batch& batch) {
    const bool is_new = (mask & (IN_CREATE | IN_MOVED_TO)) != 0;
    if (auto file = layout_.frame_at(path)) {
        batch.events.push_back({kind_of(mask), std::move(*file)});
    } else if ((mask & IN_ISDIR) != 0 && !is_new) {
        if ((mask & IN_MOVED_FROM) != 0) leave(path + '/');
    } else if (is_new && layout_.may_hold_frames(path + '/') && is_directory(layout_.root() / path)) {
        note_new_folder(path + '/', batch);
    } else if ((mask & IN_ISDIR) != 0) {
        batch.other_folders.push_back(path + '/');
    } else if ((is_new || (mask & IN_CLOSE_WRITE) != 0) && layout_.is_stray(path)) {
        batch.strays.push_back(path);
    }
}

void FolderEvents::note_new_folder(const std::string& folder, Batch& batch) {
    // More than a camera writes in that time are old files, which a scan hands in a few at a time.
    constexpr std::size_t most_found = 1024;
    // A camera's own folder that comes back is attached anew.
    if (layout_.folder(Side::front).starts_with(folder) || layout_.folder(Side::back).starts_with(folder)) {
        return;
    }
    follow(folder);
    std::vector<WatchedFile> found;
    FrameWalk walk(layout_, folder);
    while (const auto path = walk.next()) {
        if (auto file = layout_.frame_at(*path)) {
            found.push_back(std::move(*file));
        } else if (layout_.is_stray(*path)) {
            batch.strays.push_back(*path);
        }
        if (found.size() > most_found) {
            batch.is_incomplete = true;
            return;
        }
    }
    std::ranges::sort(found, naturally_before,
                      [this](const WatchedFile& file) { return layout_.trigger_of(file).id; });
    std::ranges::move(found, std::back_inserter(batch.found));
    std::ranges::copy(walk.other_folders(), std::back_inserter(batch.other_folders));
}

}  // namespace oresight
