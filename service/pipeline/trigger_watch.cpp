#include "service/pipeline/trigger_watch.hpp"

#include <algorithm>

#include "service/base/text.hpp"

namespace oresight {
namespace {

// Names such as time stamps are numbers too, so ids count as a counter only after this many steps of one.
constexpr int steps_that_make_a_counter = 3;
// A larger jump is a counter that was set anew.
constexpr std::uint64_t largest_skip = 1000;
constexpr std::chrono::minutes skip_alarm_lasts(10);
constexpr int votes_for_skew = 10;

}  // namespace

TriggerWatch::TriggerWatch(Alarms& alarms, const std::string& lane, Milliseconds pair_timeout)
    : skipped_alarm_(alarms, "triggers_skipped", lane),
      skew_alarm_(alarms, "cameras_out_of_step", lane),
      pair_timeout_(pair_timeout) {}

void TriggerWatch::note_frame(const Frame& frame) {
    const auto id = parse_number<std::uint64_t>(frame.id);
    if (!id || frame.is_stale) return;
    if (!highest_id_ || std::max(*id, *highest_id_) - std::min(*id, *highest_id_) > largest_skip) {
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

void TriggerWatch::fill(std::uint64_t id) {
    const auto hole =
        std::ranges::find_if(holes_, [id](const Hole& h) { return h.first <= id && id <= h.last; });
    if (hole == holes_.end()) return;
    const Hole whole = *hole;
    holes_.erase(hole);
    if (whole.first < id) holes_.push_back({whole.first, id - 1, whole.since});
    if (id < whole.last) holes_.push_back({id + 1, whole.last, whole.since});
}

void TriggerWatch::listened(Clock::duration time) {
    listened_ += time;
    std::erase_if(holes_, [this](const Hole& hole) {
        if (listened_ - hole.since < pair_timeout_) return false;
        skipped_ += hole.last - hole.first + 1;
        last_skip_ = listened_;
        skipped_alarm_.raise(
            fmt::format("neither camera delivered ids {} to {}, so those stones had no verdict; check the "
                        "trigger rate and the links",
                        hole.first, hole.last));
        return true;
    });
    if (last_skip_ && listened_ - *last_skip_ > skip_alarm_lasts) {
        last_skip_.reset();
        skipped_alarm_.clear();
    }
}

void TriggerWatch::note_pair(const Pair& pair) {
    if (!pair.halves[Side::front] || !pair.halves[Side::back] || pair.is_stale) return;
    const Clock::duration gap = pair.halves[Side::back]->arrival - pair.halves[Side::front]->arrival;
    const Clock::duration interval =
        pair.first_arrival() - std::exchange(previous_trigger_, pair.first_arrival());
    // A burst is a backlog, whose times say nothing about the cameras.
    if (std::chrono::abs(interval) < Milliseconds(1)) return;
    // Two transfers on one link finish half an interval apart at most; frames of different triggers, a whole
    // one.
    const bool is_skewed =
        std::chrono::abs(gap) > std::max<Clock::duration>(interval * 3 / 4, Milliseconds(5));
    const int towards = is_skewed ? (gap.count() > 0 ? 1 : -1)
                                  : (skew_votes_ > 0   ? -1
                                     : skew_votes_ < 0 ? 1
                                                       : 0);
    const int before =
        std::exchange(skew_votes_, std::clamp(skew_votes_ + towards, -votes_for_skew, votes_for_skew));
    if (skew_votes_ == before) return;
    if (skew_votes_ == 0) skew_alarm_.clear();
    if (std::abs(skew_votes_) == votes_for_skew) {
        skew_alarm_.raise(
            fmt::format("each {} frame comes about {} ms after its partner, a whole trigger or more, so "
                        "pairs may show two "
                        "different stones; reset both cameras' counters",
                        gap.count() > 0 ? "back" : "front",
                        std::chrono::round<Milliseconds>(std::chrono::abs(gap)).count()));
    }
}

}  // namespace oresight
