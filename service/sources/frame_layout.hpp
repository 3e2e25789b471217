#pragma once

#include "service/base/files.hpp"
#include "service/domain/file_names.hpp"
#include "service/domain/receipt.hpp"

namespace oresight {

/// Where `after: move` puts files, within the watched folder.
inline constexpr std::string_view done_folder = "done";

/// Says whose the files in a recording or a watched folder are. Paths are relative to its root, and a
/// `WatchedFile`'s name to its camera's folder. Without patterns, those folders are front/ and back/.
class FrameLayout {
public:
    /// Looks up how the cameras' folders are spelled, where they exist. Throws `Error`.
    FrameLayout(Path root, int cameras, FileNames names);

    [[nodiscard]] const Path& root() const { return root_; }
    [[nodiscard]] int cameras() const { return cameras_; }
    [[nodiscard]] const FileNames& names() const { return names_; }
    /// The deepest folder that holds all of a camera's files. It ends with a slash, unless it is the root.
    [[nodiscard]] const std::string& folder(Side side) const { return folders_[side]; }
    [[nodiscard]] std::string path_of(const WatchedFile& file) const {
        return folders_[file.side] + file.name;
    }

    /// Nothing where it fits no camera's pattern, or both.
    [[nodiscard]] std::optional<WatchedFile> frame_at(std::string_view path) const;
    [[nodiscard]] Trigger trigger_of(const WatchedFile& file) const;
    [[nodiscard]] bool fits(Side side, std::string_view path) const;
    /// For a file that is no frame: whether it looks like one, and is not left out on purpose.
    [[nodiscard]] bool is_stray(std::string_view path) const;
    /// Whether frames may be in this folder, or further down. It ends with a slash, or is the root.
    [[nodiscard]] bool may_hold_frames(std::string_view folder) const;
    [[nodiscard]] bool may_hold_folders(std::string_view folder) const;
    /// Some of the stray pictures in the other folders, after looking at about `most` entries.
    [[nodiscard]] std::vector<std::string> strays_in(std::vector<std::string> folders,
                                                     std::size_t most) const;

private:
    [[nodiscard]] bool is_left_out(std::string_view path) const;

    Path root_;
    int cameras_;
    FileNames names_;
    Each<Side, NamePattern> patterns_;
    Each<Side, std::string> folders_;
};

/// Goes through the folders that may hold frames, an entry at a time.
class FrameWalk {
public:
    explicit FrameWalk(const FrameLayout& layout, std::string folder = {})
        : layout_(layout), to_open_{std::move(folder)} {}

    /// The next file's path, or nothing at the end. Throws `Error`.
    std::optional<std::string> next();
    /// The folders that it has passed by.
    [[nodiscard]] const std::vector<std::string>& other_folders() const { return other_folders_; }

private:
    const FrameLayout& layout_;
    std::vector<std::string> to_open_;
    std::vector<std::string> other_folders_;
    std::string folder_;
    std::filesystem::directory_iterator entry_;
};

}  // namespace oresight
