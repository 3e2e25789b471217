#include "service/sources/frame_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "service/base/text.hpp"
#include "service/codec/image_header.hpp"

namespace oresight {
namespace {

std::optional<FileStatus> status_at(int folder, const char* path, int flags) {
    struct statx status {};
    if (statx(folder, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0) return std::nullopt;
    const auto nanoseconds = [](const statx_timestamp& time) {
        return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
    };
    const std::array<std::uint64_t, 4> identity{
        status.stx_ino, status.stx_size, nanoseconds(status.stx_mtime),
        (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds(status.stx_btime) : 0};
    return FileStatus{.stamp = {static_cast<std::int64_t>(XXH3_64bits(identity.data(), sizeof identity)),
                                static_cast<std::int64_t>(nanoseconds(status.stx_ctime))},
                      .key = XXH3_64bits_withSeed(identity.data(), 2 * sizeof identity[0], identity.back()),
                      .size = status.stx_size,
                      .is_regular = S_ISREG(status.stx_mode),
                      .modified = WallTime(Microseconds(static_cast<std::int64_t>(identity[2]) / 1000)),
                      .identity_without_inode =
                          static_cast<std::int64_t>(XXH3_64bits(&identity[1], 3 * sizeof identity[0]))};
}

/// Some programs set a file's time after closing it, which makes no new picture.
bool was_only_touched(const FileDescriptor& file, const FileStatus& status, const FileStamp& meant,
                      Bytes read) {
    if (!has_content(file, status, meant)) return false;
    std::vector<std::uint8_t> again(read.size());
    return read_frame_bytes(file, 0, again) == again.size() && std::ranges::equal(again, read);
}

bool has_ending(std::string_view name, std::span<const std::string_view> endings) {
    const std::size_t dot = name.rfind('.');
    return dot != std::string_view::npos && std::ranges::count(endings, lower_case(name.substr(dot))) > 0;
}

}  // namespace

bool is_raw_name(std::string_view name) {
    return has_ending(name, spelled(".raw", ".bayer", ".rgb", ".bgr", ".mono", ".gray", ".grey"));
}

bool is_frame_name(std::string_view name) {
    // Pictures that cannot be read are frames too, so that they end in a fault and not in silence.
    constexpr auto extensions =
        spelled(".bmp", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".pgm", ".pnm", ".dib", ".jpe",
                ".jfif", ".webp", ".gif", ".jp2", ".heic", ".avif", ".dng");
    return !name.starts_with('.') && (has_ending(name, extensions) || is_raw_name(name));
}

std::optional<Path> find_folder(const Path& parent, std::string_view name) {
    std::optional<Path> found;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(parent, error)) {
        if (lower_case(entry.path().filename().native()) != lower_case(name) || !entry.is_directory(error)) {
            continue;
        }
        if (found) throw Error("both {} and {} exist; keep one", found->string(), entry.path().string());
        found = entry.path();
    }
    if (error) throw Error("{}: {}", parent.string(), error.message());
    return found;
}

bool has_back_frames(const Path& root) {
    const auto back = find_folder(root, name_of(Side::back));
    const auto is_frame = [](const auto& entry) { return is_frame_name(entry.path().filename().native()); };
    return back && std::ranges::any_of(std::filesystem::directory_iterator(*back), is_frame);
}

void require_no_back_frames(const Path& root) {
    if (has_back_frames(root)) {
        throw Error("{} has back frames, but the recipe says 'cameras: 1'", root.string());
    }
}

FileStatus FileStatus::without_inode() const {
    FileStatus status = *this;
    status.stamp.identity = identity_without_inode;
    // FAT keeps local times, which all move when the time zone does. The digest then still knows the file.
    status.key = size;
    return status;
}

std::optional<FileStatus> status_of(const Path& path) {
    return status_at(AT_FDCWD, path.c_str(), 0);
}

std::optional<FileStatus> status_of(const FileDescriptor& file) {
    return status_at(file.get(), "", AT_EMPTY_PATH);
}

std::int64_t digest_of(const FileDescriptor& file, const FileStatus& status) {
    constexpr std::size_t samples = 16;
    // Each is about a row long, so that no stone can lie beside them all.
    const auto sample_bytes = static_cast<std::size_t>(2 * std::sqrt(status.size)) + 1024;
    std::vector<std::uint8_t> buffer(std::min<std::size_t>(samples * sample_bytes, status.size));
    const std::size_t parts = status.size == buffer.size() ? 1 : samples;
    const std::size_t bytes = parts == 1 ? status.size : sample_bytes;
    for (std::size_t part = 0; part < parts; ++part) {
        const auto offset = static_cast<off_t>(part * (status.size - bytes) / (samples - 1));
        if (pread(file.get(), buffer.data() + part * bytes, bytes, offset) != static_cast<ssize_t>(bytes)) {
            return 0;
        }
    }
    return static_cast<std::int64_t>(XXH3_64bits_withSeed(buffer.data(), parts * bytes, status.key));
}

bool has_content(const FileDescriptor& file, const FileStatus& status, const FileStamp& known) {
    return known.digest != 0 && (digest_of(file, status) == known.digest ||
                                 digest_of(file, status.without_inode()) == known.digest);
}

Payload read_frame_file(const Path& path, const Allocate& allocate, const std::optional<FileStamp>& meant) {
    const FileDescriptor file = open_to_read(path);
    const auto before = file ? status_of(file) : std::nullopt;
    if (!before) throw FrameError(FaultCode::unreadable, "{}", last_error());
    if (!before->is_regular) throw FrameError(FaultCode::unreadable, "not a regular file");
    if (before->size > max_payload_bytes) {
        throw FrameError(FaultCode::too_large, "larger than the limit of {} MB",
                         max_payload_bytes / megabyte);
    }
    // A small file is read whatever it holds, so that the archive can keep it as evidence.
    if (before->size > 16 * megabyte && !is_raw_name(path.native())) {
        read_header(ImageBytes(file, before->size));
    }

    // The file is someone else's, and a mapping would raise SIGBUS if they cut it short.
    const HostMemory memory = allocate(before->size);
    const std::span bytes(memory.get(), before->size);
    const bool is_filled = read_frame_bytes(file, 0, bytes) == bytes.size();
    const auto after = status_of(file);
    const bool is_as_meant = is_filled && after &&
                             (after->is_version(meant.value_or(before->stamp)) ||
                              (meant && was_only_touched(file, *after, *meant, bytes)));
    if (!is_as_meant) {
        throw FrameError(FaultCode::unreadable, "it was changed before it had been read");
    }
    return {memory, bytes};
}

Frame frame_of_files(const Path& root, Side side, Trigger trigger, std::span<const std::string> paths,
                     const std::optional<FileStamp>& meant) {
    Frame frame{.id = std::move(trigger.id), .side = side, .number = trigger.number};
    if (paths.size() > 1) {
        frame.fetch = failing_with(
            {FaultCode::duplicate, fmt::format("{} are the same frame", fmt::join(paths, " and "))});
        return frame;
    }
    frame.origin = paths.front();
    frame.fetch = [path = root / paths.front(), meant](const Allocate& allocate) {
        return read_frame_file(path, allocate, meant);
    };
    return frame;
}

}  // namespace oresight
