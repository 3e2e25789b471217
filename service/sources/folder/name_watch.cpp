#include "service/sources/folder/name_watch.hpp"

#include <algorithm>
#include <set>

#include "service/sources/frame_files.hpp"
#include "service/sources/name_advice.hpp"

namespace oresight {
namespace {

constexpr std::size_t most_frames = 64;
constexpr std::size_t most_strays = 256;
constexpr std::chrono::minutes stray_alarm_lasts(1);
constexpr std::chrono::seconds advice_period(5);
constexpr std::string_view then_restart = "; a change of 'files' needs a restart";

}  // namespace

void NameWatch::note_frame(const WatchedFile& file) {
    auto& frames = frames_[file.side];
    frames.push_back(file);
    if (frames.size() > most_frames) frames.pop_front();
    has_new_frames_ = has_frames_ = true;
}

void NameWatch::note_stray(std::string path) {
    strays_.push_back(std::move(path));
    if (strays_.size() > most_strays) strays_.pop_front();
    has_new_strays_ = true;
}

void NameWatch::note_scan(std::size_t stray_count, std::vector<std::string> strays,
                          std::vector<std::string> other_folders) {
    has_new_strays_ = has_new_strays_ || stray_count > scanned_strays_.value_or(stray_count);
    scanned_strays_ = stray_count;
    strays_.assign(std::make_move_iterator(strays.begin()), std::make_move_iterator(strays.end()));
    other_folders_ = std::move(other_folders);
}

void NameWatch::note_other_folder(std::string folder) {
    if (std::ranges::count(other_folders_, folder) > 0) return;
    if (other_folders_.size() >= most_strays) other_folders_.erase(other_folders_.begin());
    other_folders_.push_back(std::move(folder));
}

void NameWatch::review(const FrameLayout& layout, Clock::time_point now) {
    review_strays(layout, now);
    review_pairing(layout);
}

// Old pictures beside a lane that works are no trouble, so those only count while it has no frames.
void NameWatch::review_strays(const FrameLayout& layout, Clock::time_point now) {
    // A lane with no frames has time to look further, and so to find partners among very many files.
    std::vector<std::string> strays = layout.strays_in(other_folders_, has_frames_ ? 128 : 2000);
    WallTime changed;
    std::set<Path> folders;
    for (const std::string& path : strays) folders.insert(Path(path).parent_path());
    for (const Path& folder : folders) {
        if (const auto status = status_of(layout.root() / folder)) {
            changed = std::max(changed, status->changed());
        }
    }
    if (std::exchange(has_new_strays_, false) || changed > other_folders_changed_.value_or(changed)) {
        last_stray_ = now;
    }
    other_folders_changed_ = std::max(changed, other_folders_changed_.value_or(changed));

    // Some programs write under a picture's name, and then rename it.
    while (!strays_.empty() && !status_of(layout.root() / strays_.back())) strays_.pop_back();
    strays.insert(strays.end(), strays_.begin(), strays_.end());
    const bool is_recent = last_stray_ && now - *last_stray_ < stray_alarm_lasts;
    if (strays.empty() || (has_frames_ && !is_recent)) {
        next_advice_ = {};
        return ignored_alarm_.clear();
    }
    if (now < next_advice_) return;
    next_advice_ = now + advice_period;
    std::vector<std::string> frames;
    for (const auto& own : frames_) {
        for (const WatchedFile& file : own) frames.push_back(layout.path_of(file));
    }
    ignored_alarm_.raise(advice_on_strays(layout, strays, frames, NamesFrom::recipe).append(then_restart));
}

void NameWatch::review_pairing(const FrameLayout& layout) {
    // Advice waits for a period, in which a partner may still come.
    std::string advice = pairing_advice_;
    if (std::exchange(has_new_frames_, false)) {
        std::set<std::string> front_ids;
        for (const WatchedFile& file : frames_[Side::front]) front_ids.insert(layout.trigger_of(file).id);
        const auto pairs = [&](const WatchedFile& file) {
            return front_ids.contains(layout.trigger_of(file).id);
        };
        std::vector<WatchedFile> lone;
        if (std::ranges::none_of(frames_[Side::back], pairs)) {
            for (const auto& own : frames_) lone.insert(lone.end(), own.begin(), own.end());
        }
        advice = advice_on_pairing(layout, lone, NamesFrom::recipe);
    }
    const bool stands = !std::exchange(pairing_advice_, advice).empty() && !advice.empty();
    unpaired_alarm_.set(stands ? advice.append(then_restart) : "");
}

}  // namespace oresight
