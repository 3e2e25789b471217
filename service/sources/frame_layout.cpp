#include "service/sources/frame_layout.hpp"

#include <algorithm>

#include "service/sources/frame_files.hpp"

namespace oresight {
namespace {

namespace fs = std::filesystem;

NamePattern pattern_for(const FileNames& names, Side side) {
    return names.cameras[side].value_or(NamePattern(fmt::format("{}/{{name}}", name_of(side))));
}

std::string_view last_name_in(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

}  // namespace

FrameLayout::FrameLayout(Path root, int cameras, FileNames names)
    : root_(std::move(root)),
      cameras_(cameras),
      names_(std::move(names)),
      patterns_{{pattern_for(names_, Side::front), pattern_for(names_, Side::back)}} {
    for (const Side side : both_sides) {
        for (const std::string& name : patterns_[side].fixed_folders()) {
            const Path parent = root_ / folders_[side];
            const auto found = exists(parent) ? find_folder(parent, name) : std::nullopt;
            folders_[side] += (found ? found->filename().string() : name) + '/';
        }
    }
}

bool FrameLayout::fits(Side side, std::string_view path) const {
    const std::string_view name = last_name_in(path);
    return path.starts_with(folders_[side]) &&
           (patterns_[side].has_extension() ? !name.starts_with('.') : is_frame_name(name)) &&
           patterns_[side].match(path);
}

std::optional<WatchedFile> FrameLayout::frame_at(std::string_view path) const {
    const bool is_front = fits(Side::front, path);
    const bool is_back = cameras_ > 1 && fits(Side::back, path);
    if (is_front == is_back || is_left_out(path)) return std::nullopt;
    const Side side = is_front ? Side::front : Side::back;
    return WatchedFile{side, std::string(path.substr(folders_[side].size()))};
}

Trigger FrameLayout::trigger_of(const WatchedFile& file) const {
    return patterns_[file.side].match(path_of(file)).value();
}

bool FrameLayout::is_left_out(std::string_view path) const {
    return std::ranges::any_of(names_.ignored, [path](const NamePattern& pattern) {
        // A folder that fits is left out with all that it holds.
        for (auto slash = path.find('/'); slash != std::string_view::npos;
             slash = path.find('/', slash + 1)) {
            if (pattern.match(fmt::format("{}.", path.substr(0, slash)))) return true;
        }
        return pattern.match(path) || pattern.match(last_name_in(path));
    });
}

bool FrameLayout::is_stray(std::string_view path) const {
    // A picture with no number, beside the folders, is a mask or the like.
    return is_frame_name(last_name_in(path)) && path.find_first_of("/0123456789") != std::string_view::npos &&
           !is_left_out(path);
}

bool FrameLayout::may_hold_frames(std::string_view folder) const {
    if (folder.empty()) return true;
    const std::string_view path = folder.substr(0, folder.size() - 1);
    return std::ranges::any_of(sides_of(cameras_), [&](Side side) {
        return folders_[side].starts_with(folder) ||
               (folder.starts_with(folders_[side]) && path != done_folder &&
                !last_name_in(path).starts_with('.') && patterns_[side].leads_through(path));
    });
}

bool FrameLayout::may_hold_folders(std::string_view folder) const {
    return std::ranges::any_of(sides_of(cameras_), [&](Side side) {
        return std::ranges::count(patterns_[side].text(), '/') > std::ranges::count(folder, '/');
    });
}

std::vector<std::string> FrameLayout::strays_in(std::vector<std::string> folders, std::size_t most) const {
    constexpr int deepest = 6;
    std::vector<std::string> strays;
    std::error_code error;
    // The last by name comes first, since that is the latest day's. No folder uses up the whole allowance.
    std::ranges::sort(folders);
    for (std::size_t seen = 0; !folders.empty() && seen < most; seen += 16) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        const std::string_view name = last_name_in(std::string_view(folder).substr(0, folder.size() - 1));
        if (name.starts_with('.') || name == done_folder || std::ranges::count(folder, '/') > deepest ||
            is_left_out(folder) || exists(root_ / folder / "recipe.yaml", error)) {
            continue;
        }
        const auto known = std::ssize(folders);
        const std::size_t enough = seen + most / 2;
        for (fs::directory_iterator entry(root_ / folder, error); entry != end(entry) && seen < enough;
             entry.increment(error), ++seen) {
            std::string path = folder + entry->path().filename().string();
            if (entry->is_directory(error)) {
                folders.push_back(path + '/');
            } else if (is_stray(path)) {
                strays.push_back(std::move(path));
            }
        }
        std::sort(folders.begin() + known, folders.end());
    }
    return strays;
}

std::optional<std::string> FrameWalk::next() {
    while (entry_ != end(entry_) || !to_open_.empty()) {
        std::error_code error;
        if (entry_ == end(entry_)) {
            folder_ = std::move(to_open_.back());
            to_open_.pop_back();
            entry_ = fs::directory_iterator(layout_.root() / folder_, error);
            // Old days are removed at any time, and a volume's lost+found is closed to all but root.
            const bool is_harmless = !folder_.empty() && (error == std::errc::no_such_file_or_directory ||
                                                          folder_ == "lost+found/");
            if (error && !is_harmless) {
                throw Error("{}: {}", (layout_.root() / folder_).string(), error.message());
            }
            continue;
        }
        std::string path = folder_ + entry_->path().filename().string();
        // A folder with a frame's name is a bad frame.
        const bool is_folder = entry_->is_directory(error) && !layout_.frame_at(path);
        ++entry_;
        if (!is_folder) return path;
        path += '/';
        (layout_.may_hold_frames(path) ? to_open_ : other_folders_).push_back(std::move(path));
    }
    return std::nullopt;
}

}  // namespace oresight
