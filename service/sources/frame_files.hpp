#pragma once

#include <optional>
#include <string>

#include "service/domain/frame.hpp"

namespace oresight {

/// Hidden files, temporary names and what is no picture are not frames.
bool is_frame_name(std::string_view name);
/// Such a file may have no header.
bool is_raw_name(std::string_view name);

/// The name without its extension.
std::string_view frame_id_of(std::string_view name);

/// Natural order of the frame ids, then bytes.
bool frame_name_before(std::string_view left, std::string_view right);

/// A side's folder, in whatever letter case it has. Throws `Error` where two differ only in that.
std::optional<Path> find_side_folder(const Path& root, Side side);

bool has_back_frames(const Path& root);
/// Throws `Error` where a recipe for one camera meets back frames.
void require_no_back_frames(const Path& root);

struct FileStatus {
    /// Without its digest.
    FileStamp stamp;
    /// A hash of inode, birth and size.
    std::uint64_t key = 0;
    std::size_t size = 0;
    bool is_regular = false;
    WallTime modified;

    [[nodiscard]] WallTime changed() const { return WallTime(Microseconds(stamp.changed / 1000)); }
};
std::optional<FileStatus> status_of(const Path& path);
std::optional<FileStatus> status_of(const FileDescriptor& file);

/// For `FileStamp::digest`, from samples all over the file. 0 where it cannot be read.
std::int64_t digest_of(const FileDescriptor& file, const FileStatus& status);

/// Reads a whole frame file, after checking its header. Throws `FrameError`, also where it changes meanwhile,
/// or is no longer the picture that was `meant`.
Payload read_frame_file(const Path& path, const Allocate& allocate,
                        const std::optional<FileStamp>& meant = {});

/// The frame of one side's files with one id. More than one file is a fault that names them all.
Frame frame_of_files(const Path& folder, Side side, std::span<const std::string> names,
                     const std::optional<FileStamp>& meant = {});

}  // namespace oresight
