#include "service/sources/camera/trigger_matcher.hpp"

namespace oresight {
namespace {

using std::chrono::abs;

/// Stands for the distance to a trigger that is not known.
constexpr Clock::duration far_apart = std::chrono::hours(1);

Each<Side, bool> only(Side side) {
    return {side == Side::front, side == Side::back};
}

}  // namespace

TriggerMatcher::TriggerMatcher(Settings settings)
    : settings_(std::move(settings)),
      tracks_{CameraTrack(settings_.is_line_scan), CameraTrack(settings_.is_line_scan)} {}

// A frame with no time cannot be matched. The gap in its camera's counter stands for it.
void TriggerMatcher::add(Side side, Capture capture) {
    // Faults take little memory, but a lane that is stuck must not gather them for ever.
    constexpr std::size_t most_waiting = 100'000;
    if (tracks_[side].waiting().size() >= most_waiting) return;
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
    const std::optional<Members> members = choose(now);
    if (!members) return std::nullopt;

    const Side first = (*members)[Side::front] ? Side::front : Side::back;
    Captures trigger{++triggers_, time_of(first, tracks_[first].waiting().front())};
    const bool both_lost_one = std::ranges::any_of(both_sides, [&](Side side) {
        return (*members)[side] && tracks_[side].waiting().front().lost > absences_[side];
    });
    if (both_lost_one) {
        trigger.time = last_time_.value_or(trigger.time);
        for (std::uint64_t& absences : absences_) ++absences;
        return trigger;
    }
    last_time_ = trigger.time;
    if ((*members)[Side::front] && (*members)[Side::back]) note_match();
    for (const Side side : both_sides) {
        absences_[side] = (*members)[side] ? 0 : absences_[side] + 1;
        if (!(*members)[side]) continue;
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
    if (now < end) next_release_ = end;
    return now < end;
}

std::optional<TriggerMatcher::Members> TriggerMatcher::choose(Clock::time_point now) {
    const bool has_front = !tracks_[Side::front].waiting().empty();
    const bool has_back = !tracks_[Side::back].waiting().empty();
    if (has_front == has_back) return has_front ? choose_among_both(now) : std::nullopt;

    const Side side = has_front ? Side::front : Side::back;
    const Entry& entry = tracks_[side].waiting().front();
    constexpr std::size_t most_held_for_a_partner = 512;
    if (tracks_[other(side)].state() != CameraState::away &&
        tracks_[side].waiting().size() < most_held_for_a_partner &&
        waits_until(entry.capture.arrival + abs(settings_.rig.back_lag) + settings_.patience, now)) {
        return std::nullopt;
    }
    given_up_until_[other(side)] =
        time_of(side, entry) + std::min(settings_.rig.within, room_around(side) / 3);
    return only(side);
}

/// From that camera's first frame to the nearest other trigger, or as near as one has lately been.
Clock::duration TriggerMatcher::room_around(Side side) const {
    const auto& waiting = tracks_[side].waiting();
    Clock::duration room = last_time_ ? abs(time_of(side, waiting[0]) - *last_time_) : far_apart;
    room = std::min(room, tracks_[side].shortest_interval().value_or(room));
    if (waiting.size() > 1) {
        room = std::min(
            room, (waiting[1].time() - waiting[0].time()) / static_cast<std::int64_t>(waiting[1].lost + 1));
    }
    return room;
}

Clock::time_point TriggerMatcher::clocks_settled_from() const {
    Clock::time_point settled;
    for (const CameraTrack& track : tracks_) {
        if (track.state() == CameraState::starting) return Clock::time_point::max();
        settled = std::max(settled, track.waiting().front().clock->settled_from());
    }
    return settled;
}

// Two frames are one trigger's where they lie much nearer to each other than to any other trigger.
std::optional<TriggerMatcher::Members> TriggerMatcher::choose_among_both(Clock::time_point now) {
    const Entry& front = tracks_[Side::front].waiting().front();
    const Entry& back = tracks_[Side::back].waiting().front();
    const Clock::time_point arrival = std::max(front.capture.arrival, back.capture.arrival);
    Clock::duration skew = time_of(Side::back, back) - time_of(Side::front, front);
    const Clock::duration room = std::min(room_around(Side::front), room_around(Side::back));
    const auto truer = skew_by_last_matches(skew, room);
    const Clock::time_point settled = truer ? now : clocks_settled_from();
    if (waits_until(std::min(settled, arrival + settings_.patience), now)) return std::nullopt;
    skew = truer.value_or(skew);

    const Side earlier = skew < Clock::duration::zero() ? Side::back : Side::front;
    if (!truer && (now < settled || settled == Clock::time_point::max())) return only(earlier);
    if (abs(skew) > std::min(settings_.rig.within, room / 3)) return only(earlier);
    // The earlier camera may be about to bring a better partner.
    const Clock::duration beyond_doubt =
        room == far_apart ? Microseconds(100) : std::min<Clock::duration>(room / 8, Milliseconds(1));
    const bool may_be_bettered = abs(skew) > beyond_doubt && tracks_[earlier].waiting().size() == 1;
    if (may_be_bettered &&
        waits_until(arrival + std::max<Clock::duration>(3 * abs(skew), Milliseconds(5)), now)) {
        return std::nullopt;
    }
    return Members{true, true};
}

// The cameras' own clocks keep their distance however long frames are held up on their way, whereas a lasting
// backlog lets the mapping to our clock creep. So the mapping overrules them only beyond that creep.
std::optional<Clock::duration> TriggerMatcher::skew_by_last_matches(Clock::duration mapped_skew,
                                                                    Clock::duration room) {
    constexpr std::chrono::seconds memory(1);
    const Entry& front = tracks_[Side::front].waiting().front();
    const Entry& back = tracks_[Side::back].waiting().front();
    if (matched_clocks_ != decltype(matched_clocks_){front.clock, back.clock}) matches_.clear();
    while (!matches_.empty() && front.time() - matches_.front().time > memory) matches_.pop_front();
    if (matches_.empty()) return std::nullopt;

    std::vector<CameraTime> differences;
    differences.reserve(matches_.size());
    for (const Match& match : matches_) differences.push_back(match.difference);
    const Clock::duration skew = back.reading - front.reading - median_of(std::move(differences));
    const Clock::duration creep = 2 * CameraClock::most_drift_in(front.time() - first_match_);
    const bool is_firm = front.clock->is_firm() && back.clock->is_firm();
    if (abs(skew - mapped_skew) <=
        std::min(settings_.rig.within, is_firm ? 2 * room / 3 + creep : far_apart)) {
        return skew;
    }
    matches_.clear();
    return std::nullopt;
}

void TriggerMatcher::note_match() {
    constexpr std::size_t most_kept = 9;
    const Entry& front = tracks_[Side::front].waiting().front();
    const Entry& back = tracks_[Side::back].waiting().front();
    matched_clocks_ = {front.clock, back.clock};
    if (matches_.empty()) first_match_ = front.time();
    if (matches_.size() == most_kept) matches_.pop_front();
    matches_.push_back({front.time(), back.reading - front.reading});
}

}  // namespace oresight
