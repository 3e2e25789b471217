#include "service/sources/folder/folder_events.hpp"

#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "service/sources/frame_files.hpp"

namespace oresight {
namespace {

/// Any kind not known to be local is polled, which is slower but misses nothing.
bool is_on_local_disk(const FileDescriptor& folder) {
    constexpr long zfs_magic = 0x2fc12fc1;
    constexpr std::array<long, 10> local_kinds{
        EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,     F2FS_SUPER_MAGIC,  zfs_magic,
        TMPFS_MAGIC,      RAMFS_MAGIC,     OVERLAYFS_SUPER_MAGIC, MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC};
    struct statfs volume {};
    return fstatfs(folder.get(), &volume) == 0 && std::ranges::count(local_kinds, volume.f_type) > 0;
}

FolderEvent::Kind kind_of(std::uint32_t mask) {
    using enum FolderEvent::Kind;
    if ((mask & IN_CLOSE_WRITE) != 0) return closed;
    if ((mask & IN_MOVED_TO) != 0) return moved_in;
    if ((mask & IN_CREATE) != 0) return created;
    return (mask & IN_MODIFY) != 0 ? written : removed;
}

}  // namespace

FolderEvents::FolderEvents(const Path& root, int cameras, bool is_polled)
    : inotify_(is_polled ? -1 : inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    constexpr std::uint32_t wanted =
        IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE | IN_MOVED_FROM | IN_EXCL_UNLINK;
    for (const Side side : sides_of(cameras)) {
        folders_[side] = find_side_folder(root, side).value_or(root / name_of(side));
        handles_[side] = open_to_read(folders_[side]);
        if (!handles_[side]) throw Error("{}: {}", folders_[side].string(), last_error());
        watches_[side] = inotify_add_watch(inotify_.get(), folders_[side].c_str(), wanted);
        is_local_ = is_local_ && is_on_local_disk(handles_[side]);
        sees_every_writer_ = sees_every_writer_ && watches_[side] >= 0 && is_local_;
    }
}

bool FolderEvents::is_current() const {
    // The open handle keeps the old folder's inode number from being reused.
    return std::ranges::all_of(both_sides, [this](Side side) {
        struct stat opened {};
        struct stat named {};
        return !handles_[side] ||
               (fstat(handles_[side].get(), &opened) == 0 && stat(folders_[side].c_str(), &named) == 0 &&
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
        if ((event.mask & IN_Q_OVERFLOW) != 0) batch.is_incomplete = true;
        if (!is_frame_name(name)) continue;
        const Side side = event.wd == watches_[Side::front] ? Side::front : Side::back;
        batch.events.push_back({kind_of(event.mask), {side, std::string(name)}});
    }
    return batch;
}

}  // namespace oresight
