#include "service/pipeline/skip_watch.hpp"

#include <algorithm>

namespace oresight {
namespace {

// Names such as time stamps are numbers too, so ids count as a counter only after this many steps of one.
constexpr int steps_that_make_a_counter = 3;
// A larger jump is a counter that was set anew.
constexpr std::uint64_t largest_skip = 1000;
// One camera's frames may overtake each other by so many.
constexpr std::uint64_t largest_disorder = 16;

std::uint64_t ids_between(std::uint64_t one, std::uint64_t other) {
    return std::max(one, other) - std::min(one, other);
}

}  // namespace

void SkipWatch::note(const Frame& frame) {
    const auto id = frame.number;
    if (!id || frame.is_stale) return;
    const bool went_back = *id + largest_disorder < std::exchange(last_ids_[frame.side], *id);
    bool& lags = is_on_old_counter_[frame.side];
    if (went_back || (highest_id_ && ids_between(*id, *highest_id_) <= largest_disorder)) {
        if (went_back && !lags) {
            highest_id_.reset();
            is_on_old_counter_.fill(true);
        }
        lags = false;
    }
    if (lags) return fill(*id);

    if (!highest_id_ || ids_between(*id, *highest_id_) > largest_skip) {
        steps_of_one_ = 0;
    } else if (*id <= *highest_id_) {
        fill(*id);
        return;
    } else if (*id == *highest_id_ + 1) {
        steps_of_one_ = std::min(steps_of_one_ + 1, steps_that_make_a_counter);
    } else if (steps_of_one_ == steps_that_make_a_counter) {
        holes_.push_back({*highest_id_ + 1, *id - 1, listened_});
    }
    highest_id_ = id;
}

void SkipWatch::fill(std::uint64_t id) {
    const auto hole =
        std::ranges::find_if(holes_, [id](const Hole& h) { return h.first <= id && id <= h.last; });
    if (hole == holes_.end()) return;
    const Hole whole = *hole;
    holes_.erase(hole);
    if (whole.first < id) holes_.push_back({whole.first, id - 1, whole.since});
    if (id < whole.last) holes_.push_back({id + 1, whole.last, whole.since});
}

void SkipWatch::listened(Clock::duration time) {
    listened_ += time;
    std::erase_if(holes_, [this](const Hole& hole) {
        if (listened_ - hole.since < pair_timeout_) return false;
        skipped_ += hole.last - hole.first + 1;
        alarm_.raise(
            fmt::format("neither camera delivered ids {} to {}, so those stones had no verdict; check the "
                        "trigger rate and the links",
                        hole.first, hole.last),
            listened_);
        return true;
    });
    alarm_.end_if_old(listened_);
}

}  // namespace oresight
