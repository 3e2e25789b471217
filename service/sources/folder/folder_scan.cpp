#include "service/sources/folder/folder_scan.hpp"

#include <algorithm>

namespace oresight {

FolderScan::FolderScan(const FolderEvents& folders, JudgedFiles& judged, bool sweeps_ledger)
    : folders_(folders), judged_(judged) {
    if (sweeps_ledger) swept_to_.emplace();
    open(Side::front);
}

void FolderScan::open(Side side) {
    side_ = side;
    if (!folders_.folder(side).empty()) entry_ = std::filesystem::directory_iterator(folders_.folder(side));
}

void FolderScan::list_some() {
    for (int count = 0; count < 32 && entry_ != end(entry_); ++count, ++entry_) {
        WatchedFile file{side_.value(), entry_->path().filename()};
        if (!is_frame_name(file.name)) continue;
        saw_frames_ = true;
        const auto judged = judged_.find(file);
        const auto status = judged ? status_of(entry_->path()) : std::nullopt;
        if (status && status->stamp.identity == judged->identity) {
            judged_.reclaim(file, entry_->path(), *judged);
        } else {
            unjudged_.push_back(std::move(file));
        }
    }
    if (entry_ != end(entry_)) return;
    if (side_ == Side::front) {
        open(Side::back);
    } else {
        side_.reset();
        std::ranges::sort(unjudged_, frame_name_before, &WatchedFile::name);
    }
}

std::span<const WatchedFile> FolderScan::next_group() {
    const auto rest = std::span(unjudged_).subspan(handed_out_);
    const auto next = std::ranges::find_if(
        rest, [&](const WatchedFile& file) { return frame_id_of(file.name) != frame_id_of(rest[0].name); });
    const std::span group(rest.begin(), next);
    handed_out_ += group.size();
    return group;
}

bool FolderScan::sweep_some() {
    // Empty folders may be a share that is not mounted yet, whose files must not be judged again.
    if (!swept_to_ || !saw_frames_) return false;
    const std::vector<WatchedFile> files = judged_.ledger().after(*swept_to_);
    for (const WatchedFile& file : files) {
        if (!status_of(folders_.folder(file.side) / file.name) && errno == ENOENT) judged_.forget(file);
    }
    swept_to_ = files.empty() ? std::nullopt : std::optional(files.back());
    return swept_to_.has_value();
}

}  // namespace oresight
