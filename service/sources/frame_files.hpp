#pragma once

#include <optional>
#include <string>

#include "service/domain/file_names.hpp"
#include "service/domain/frame.hpp"

namespace oresight {

/// Hidden files, temporary names and what is no picture are not frames.
bool is_frame_name(std::string_view name);
/// Such a file may have no header.
bool is_raw_name(std::string_view name);

/// A folder in `parent`, in whatever letter case it has. Throws `Error` where two differ only in that.
std::optional<Path> find_folder(const Path& parent, std::string_view name);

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
    /// A hash of birth, size and modification time.
    std::int64_t identity_without_inode = 0;

    /// For a volume whose inode numbers do not last.
    [[nodiscard]] FileStatus without_inode() const;
    /// Whether the stamp is this version's, taken with the inode or without.
    [[nodiscard]] bool is_version(const FileStamp& known) const {
        return known.identity == stamp.identity || known.identity == identity_without_inode;
    }
    [[nodiscard]] WallTime changed() const { return WallTime(Microseconds(stamp.changed / 1000)); }
};
std::optional<FileStatus> status_of(const Path& path);
std::optional<FileStatus> status_of(const FileDescriptor& file);

/// For `FileStamp::digest`, from samples all over the file. 0 where it cannot be read.
std::int64_t digest_of(const FileDescriptor& file, const FileStatus& status);
/// Whether the stamp's digest is this file's, taken with the inode or without.
bool has_content(const FileDescriptor& file, const FileStatus& status, const FileStamp& known);

/// Reads a whole frame file, after checking its header. Throws `FrameError`, also where it changes meanwhile,
/// or is no longer the picture that was `meant`.
Payload read_frame_file(const Path& path, const Allocate& allocate,
                        const std::optional<FileStamp>& meant = {});

/// The frame of one side's files with one id. More than one file is a fault that names them all.
Frame frame_of_files(const Path& root, Side side, Trigger trigger, std::span<const std::string> paths,
                     const std::optional<FileStamp>& meant = {});

}  // namespace oresight
