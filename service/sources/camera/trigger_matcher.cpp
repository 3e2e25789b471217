#include "service/sources/camera/trigger_matcher.hpp"

namespace oresight {
namespace {

using std::chrono::abs;

/// Stands for the distance to a trigger that is not known.
constexpr Clock::duration far_apart = std::chrono::hours(1);

/// Half of what a camera may hold in memory.
constexpr std::size_t most_held = 512;

/// The camera whose frame is the earlier may be about to bring one that lies nearer.
Clock::duration wait_for_better_partner(Clock::duration skew, Clock::duration room) {
    if (room == far_apart) return Milliseconds(abs(skew) > Microseconds(250) ? 300 : 0);
    if (abs(skew) <= std::min<Clock::duration>(room / 8, Milliseconds(1))) return {};
    return std::max<Clock::duration>(3 * abs(skew), Milliseconds(5));
}

}  // namespace

TriggerMatcher::TriggerMatcher(Settings settings)
    : settings_(std::move(settings)),
      tracks_{CameraTrack(settings_.is_line_scan), CameraTrack(settings_.is_line_scan)} {}

// A frame with no time cannot be matched. The gap in its camera's counter stands for it.
void TriggerMatcher::add(Side side, Capture capture) {
    if (capture.leader) {
        tracks_[side].add(std::move(capture));
    } else if (settings_.rig.count == 1) {
        tracks_[side].add_unnumbered(std::move(capture));
    }
}

Clock::time_point TriggerMatcher::time_of(Side side, const Entry& entry) const {
    return entry.time() - (side == Side::back ? settings_.rig.back_lag : Clock::duration());
}

std::optional<Captures> TriggerMatcher::take(Clock::time_point now) {
    next_release_ = Clock::time_point::max();
    drop_late_partners();
    const std::optional<Choice> choice = choose(now);
    if (!choice) return std::nullopt;
    const Members& members = choice->members;

    const Side first = members[Side::front] ? Side::front : Side::back;
    Captures trigger{++triggers_, time_of(first, tracks_[first].waiting().front())};
    const bool both_lost_one = std::ranges::any_of(both_sides, [&](Side side) {
        return members[side] && tracks_[side].waiting().front().lost > absences_[side];
    });
    if (both_lost_one) {
        trigger.time = last_time_.value_or(trigger.time);
        for (std::uint64_t& absences : absences_) ++absences;
        return trigger;
    }
    last_time_ = trigger.time;
    trigger.is_in_doubt = choice->is_in_doubt;
    if (members[Side::front] && members[Side::back] && !trigger.is_in_doubt) note_match();
    for (const Side side : both_sides) {
        absences_[side] = members[side] ? 0 : absences_[side] + 1;
        if (!members[side]) continue;
        trigger.sides[side] = std::move(tracks_[side].waiting().front().capture);
        tracks_[side].waiting().pop_front();
    }
    return trigger;
}

void TriggerMatcher::drop_late_partners() {
    for (const Side side : both_sides) {
        auto& waiting = tracks_[side].waiting();
        while (!waiting.empty() && time_of(side, waiting.front()) <= given_up_until_[side]) {
            absences_[side] -= std::min(absences_[side], waiting.front().lost + 1);
            waiting.pop_front();
            ++late_partners_;
        }
    }
}

bool TriggerMatcher::waits_until(Clock::time_point end, Clock::time_point now) {
    const bool waits = now < end && !is_finishing_;
    if (waits) next_release_ = end;
    return waits;
}

std::optional<TriggerMatcher::Choice> TriggerMatcher::choose(Clock::time_point now) {
    const bool has_front = !tracks_[Side::front].waiting().empty();
    const bool has_back = !tracks_[Side::back].waiting().empty();
    if (has_front == has_back) return has_front ? choose_among_both(now) : std::nullopt;

    const Side side = has_front ? Side::front : Side::back;
    const Entry& entry = tracks_[side].waiting().front();
    if (tracks_[other(side)].state() != CameraState::away && tracks_[side].waiting().size() < most_held &&
        waits_until(entry.capture.arrival + abs(settings_.rig.back_lag) + settings_.patience, now)) {
        return std::nullopt;
    }
    given_up_until_[other(side)] =
        time_of(side, entry) + std::min(settings_.rig.within, room_around(side) / 3);
    return Choice::only(side);
}

/// From that camera's first frame to the nearest other trigger, or as near as one has lately been.
Clock::duration TriggerMatcher::room_around(Side side) const {
    const auto& waiting = tracks_[side].waiting();
    Clock::duration room = std::min(waiting[0].interval.value_or(far_apart),
                                    tracks_[side].shortest_interval().value_or(far_apart));
    if (waiting.size() > 1) room = std::min(room, waiting[1].interval.value_or(room));
    return room;
}

std::optional<Each<Side, std::uint64_t>> TriggerMatcher::counts_since_last_match() const {
    Each<Side, std::uint64_t> counts{};
    for (const Side side : both_sides) {
        const Entry& entry = tracks_[side].waiting().front();
        if (entry.clock != matched_clocks_[side]) return std::nullopt;
        counts[side] = entry.count - matched_counts_[side];
    }
    return counts;
}

std::optional<Clock::time_point> TriggerMatcher::skew_is_sure_from(bool is_chained,
                                                                   Clock::duration room) const {
    const auto counts = counts_since_last_match();
    // One camera has missed a trigger, or else a clock has stepped back, after which its frames all look
    // late.
    const bool counts_differ = counts && (*counts)[Side::front] != (*counts)[Side::back];
    // Only a miss and a delay that just hides it could mix the very next two, and more frames would soon show
    // that.
    constexpr Milliseconds soon(10);
    const bool are_next = counts == Each<Side, std::uint64_t>{1, 1};
    Clock::time_point sure;
    for (const CameraTrack& track : tracks_) {
        const Entry& entry = track.waiting().front();
        if (counts_differ && !entry.clock->was_prompt_since(entry.reading)) return std::nullopt;
        if (is_chained) continue;
        // An error of a sixth of the room in each leaves the next trigger's frame well outside a third.
        auto own = entry.clock->sure_from(entry.reading, room / 6);
        if (are_next) {
            const auto next = entry.capture.arrival + (room < soon ? soon : Milliseconds(0));
            own = std::min(own.value_or(next), next);
        }
        if (!own || track.state() == CameraState::starting) return std::nullopt;
        sure = std::max(sure, *own);
    }
    return sure;
}

// Two frames are one trigger's where they lie much nearer to each other than to any other trigger.
std::optional<TriggerMatcher::Choice> TriggerMatcher::choose_among_both(Clock::time_point now) {
    const Entry& front = tracks_[Side::front].waiting().front();
    const Entry& back = tracks_[Side::back].waiting().front();
    const Clock::time_point arrival = std::max(front.capture.arrival, back.capture.arrival);
    const Clock::duration room = std::min(room_around(Side::front), room_around(Side::back));
    const Clock::duration mapped = time_of(Side::back, back) - time_of(Side::front, front);
    const auto chained = skew_by_last_matches(mapped, room);
    const Clock::duration skew = chained.value_or(mapped);
    const Side earlier = skew < Clock::duration::zero() ? Side::back : Side::front;

    const bool is_hopeless = front.clock->is_given_up() || back.clock->is_given_up();
    const auto sure = is_hopeless ? std::nullopt : skew_is_sure_from(chained.has_value(), room);
    if (!sure || now < *sure) {
        const bool may_wait = !is_hopeless && std::ranges::all_of(tracks_, [](const CameraTrack& track) {
            return track.waiting().size() < most_held;
        });
        const Clock::time_point end = arrival + settings_.patience;
        if (may_wait && waits_until(std::min(sure.value_or(end), end), now)) return std::nullopt;
        // The nearest two count as one trigger, which keeps the count as true as it can be.
        if (abs(skew) > std::min(settings_.rig.within, room / 2)) return Choice::only(earlier);
        return Choice{{true, true}, true};
    }
    if (abs(skew) > std::min(settings_.rig.within, room / 3)) return Choice::only(earlier);
    if (tracks_[earlier].waiting().size() == 1 &&
        waits_until(arrival + wait_for_better_partner(skew, room), now)) {
        return std::nullopt;
    }
    return Choice{{true, true}};
}

// The cameras' own clocks keep their distance however long frames are held up on their way. Cameras that run
// freely would lead that distance astray, a little with each pair, so the mapping still bounds it.
std::optional<Clock::duration> TriggerMatcher::skew_by_last_matches(Clock::duration mapped_skew,
                                                                    Clock::duration room) {
    const Entry& front = tracks_[Side::front].waiting().front();
    const Entry& back = tracks_[Side::back].waiting().front();
    const auto is_too_old = [&](const Match& match) {
        return 2 * CameraClock::most_drift_in(front.reading - match.front_reading) >
               std::min<Clock::duration>(room / 3, Microseconds(200));
    };
    if (!counts_since_last_match()) matches_.clear();
    while (!matches_.empty() && is_too_old(matches_.front())) matches_.pop_front();
    if (matches_.empty()) return std::nullopt;

    std::vector<CameraTime> differences(matches_.size());
    std::ranges::transform(matches_, differences.begin(), &Match::difference);
    const Clock::duration skew = back.reading - front.reading - median_of(std::move(differences));
    const Clock::duration doubt =
        std::max(front.clock->doubt_at(front.reading).value(), back.clock->doubt_at(back.reading).value());
    if (abs(skew - mapped_skew) <= std::min(settings_.rig.within, room / 2) + doubt) return skew;
    matches_.clear();
    return std::nullopt;
}

void TriggerMatcher::note_match() {
    constexpr std::size_t most_kept = 9;
    const Entry& front = tracks_[Side::front].waiting().front();
    const Entry& back = tracks_[Side::back].waiting().front();
    for (const Entry* entry : {&front, &back}) entry->clock->rely_on(entry->reading);
    matched_clocks_ = {front.clock, back.clock};
    matched_counts_ = {front.count, back.count};
    if (matches_.size() == most_kept) matches_.pop_front();
    matches_.push_back({front.reading, back.reading - front.reading});
}

}  // namespace oresight
