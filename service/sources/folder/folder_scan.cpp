#include "service/sources/folder/folder_scan.hpp"

#include <algorithm>

#include "service/base/text.hpp"

namespace oresight {

FolderScan::FolderScan(const FolderEvents& folders, JudgedFiles& judged, NameWatch& names, bool sweeps_ledger)
    : folders_(folders), judged_(judged), names_(names), walk_(folders.layout()) {
    if (sweeps_ledger) swept_to_.emplace();
}

void FolderScan::list_some() {
    constexpr std::size_t most_strays = 2000;
    const FrameLayout& layout = folders_.layout();
    for (int count = 0; count < 32; ++count) {
        auto path = walk_.next();
        if (!path) {
            is_listing_ = false;
            std::ranges::sort(unjudged_, [](const auto& left, const auto& right) {
                return left.first == right.first ? left.second < right.second
                                                 : naturally_before(left.first, right.first);
            });
            return names_.note_scan(stray_count_, std::move(strays_), walk_.other_folders());
        }
        auto file = layout.frame_at(*path);
        if (!file) {
            if (layout.is_stray(*path) && ++stray_count_ <= most_strays) strays_.push_back(std::move(*path));
            continue;
        }
        saw_frames_ = true;
        names_.note_old_frame();
        const auto judged = judged_.find(*file);
        const auto status = judged ? status_of(layout.root() / *path) : std::nullopt;
        if (status && status->is_version(*judged)) {
            // A stamp from 0.2.0 has the inode in it, also where that does not last.
            const bool holds_inode = status->stamp.identity == judged->identity;
            FileStamp stamp = *judged;
            if (holds_inode && !folders_.volume(file->side).keeps_inodes) {
                stamp = status->without_inode().stamp;
                stamp.digest = digest_of(open_to_read(layout.root() / *path), status->without_inode());
            }
            judged_.reclaim(*file, layout.root() / *path, stamp);
        } else {
            std::string id = layout.trigger_of(*file).id;
            unjudged_.emplace_back(std::move(id), std::move(*file));
        }
    }
}

std::vector<WatchedFile> FolderScan::next_group() {
    std::vector<WatchedFile> group;
    for (const std::size_t first = handed_out_;
         handed_out_ < unjudged_.size() && unjudged_[handed_out_].first == unjudged_[first].first;
         ++handed_out_) {
        group.push_back(std::move(unjudged_[handed_out_].second));
    }
    return group;
}

bool FolderScan::sweep_some() {
    // Empty folders may be a share that is not mounted yet, whose files must not be judged again.
    if (!swept_to_ || !saw_frames_) return false;
    const std::vector<WatchedFile> files = judged_.ledger().after(*swept_to_);
    for (const WatchedFile& file : files) {
        if (!status_of(folders_.path_of(file)) && errno == ENOENT) judged_.forget(file);
    }
    swept_to_ = files.empty() ? std::nullopt : std::optional(files.back());
    return swept_to_.has_value();
}

}  // namespace oresight
