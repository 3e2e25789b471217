#include "service/pipeline/pairing.hpp"

namespace oresight {
namespace {

Pair pair_of(const SharedHalf& one, const SharedHalf& another = nullptr) {
    Pair pair;
    pair.halves[one->frame.side] = one;
    pair.halves[other(one->frame.side)] = another;
    return pair;
}

}  // namespace

void Pairing::add(const SharedHalf& half, Clock::time_point now) {
    if (settings_.cameras == 1) return close(pair_of(half));
    half->frame.reuses_id = half->frame.reuses_id || recent_ids_.contains(half->frame.id);
    make_way(half->frame);
    const auto known = by_id_.find(half->frame.id);
    if (known == by_id_.end()) return start_waiting(half);

    const Position wait = known->second;
    if (!is_of_another_batch(*wait, half->frame)) return meet(wait, half, now);
    if (!half->frame.is_stale || wait->first->frame.is_stale) return part_batches(wait, half, now);
    // A live file has overtaken the scan for old ones, and must not be the one that is given up.
    const SharedHalf live = wait->first;
    forget(wait);
    start_waiting(half);
    part_batches(by_id_.at(half->frame.id), live, now);
}

void Pairing::part_batches(Position wait, const SharedHalf& later, Clock::time_point now) {
    const SharedHalf first = std::exchange(wait->first, nullptr);
    close_alone(first, missing(wait->awaited, fmt::format("was written within {} ms of {}",
                                                          settings_.timeout.count(), first->frame.origin)));
    const bool is_late_partner = !later->frame.is_stale && first->frame.reuses_id &&
                                 later->frame.exposure - first->frame.exposure < 2 * settings_.timeout;
    if (is_late_partner) return meet(wait, later, now);
    forget(wait);
    start_waiting(later);
}

void Pairing::expect(const Frame& unfinished) {
    const auto known = by_id_.find(unfinished.id);
    if (known == by_id_.end()) return;
    if (unfinished.side != known->second->awaited) {
        make_way(unfinished);
    } else if (known->second->first) {
        restart(known->second);
    }
}

/// Leaves no wait under the newcomer's id but one that it can end.
void Pairing::make_way(const Frame& newcomer) {
    const auto known = by_id_.find(newcomer.id);
    if (known == by_id_.end()) return;
    const Wait wait = *known->second;
    if (wait.candidate && !is_better_partner(wait, newcomer)) return complete(known->second);
    if (newcomer.side == wait.awaited) return;
    forget(known->second);
    if (wait.candidate) start_waiting(wait.candidate, true);
    if (!wait.first) return;

    const std::string& origin = wait.first->frame.origin;
    if (wait.candidate) {
        close_alone(wait.first, missing(wait.awaited, "before its name was used again"));
    } else if (newcomer.origin == origin) {
        close_alone(wait.first,
                    {FaultCode::duplicate, fmt::format("{} came again before its partner", origin)});
    } else {
        close_alone(wait.first,
                    {FaultCode::duplicate,
                     fmt::format("{} came while {} was waiting for its partner", newcomer.origin, origin)});
    }
}

void Pairing::start_waiting(const SharedHalf& half, bool id_recurs) {
    const Side awaited = other(half->frame.side);
    auto& waits = waits_[awaited];
    restart(by_id_[half->frame.id] = waits.insert(waits.end(), {.id = half->frame.id,
                                                                .awaited = awaited,
                                                                .turn = ++turns_,
                                                                .id_recurs = id_recurs,
                                                                .first = half}));
}

void Pairing::meet(Position wait, const SharedHalf& partner, Clock::time_point now) {
    wait->candidate = partner;
    Clock::duration hold = settings_.longest_hold;
    if (wait->first) {
        partner->treatment = wait->first->treatment;
        const bool is_in_question = may_be_of_another_lap(*wait, partner->frame);
        hold = is_in_question ? std::min(hold, cadence_.misfit(wait->first->frame, partner->frame))
                              : Clock::duration();
        if (wait->id_recurs) hold = std::min(settings_.longest_hold, cadence_.rest() / 4);
    } else {
        ++late_partners_;
    }
    if (hold > Clock::duration::zero()) {
        wait->held_until = now + cadence_.wait_after(partner->frame.side) + hold;
        held_.push_back(wait);
        return;
    }
    // Both cameras have gone on to a later trigger, so no better partner will come for those that are held.
    while (!held_.empty() && !partner->frame.is_stale &&
           held_.front()->candidate->frame.exposure <=
               std::min(wait->first->frame.exposure, partner->frame.exposure)) {
        complete(held_.front());
    }
    complete(wait);
}

// Nobody timed the frames that came while the daemon was down, so their own times have to do. Two old frames
// under a fresh id still pair, since a recording may be copied in one folder after the other.
bool Pairing::is_of_another_batch(const Wait& wait, const Frame& frame) const {
    if (!wait.first) return false;
    const Frame& first = wait.first->frame;
    const bool may_be_copied_in = first.is_stale && frame.is_stale && !first.reuses_id && !frame.reuses_id;
    return (first.is_stale || frame.is_stale) && !may_be_copied_in &&
           std::chrono::abs(first.exposure - frame.exposure) > settings_.timeout;
}

bool Pairing::may_be_of_another_lap(const Wait& wait, const Frame& partner) const {
    if (partner.is_undated || wait.first->frame.is_undated) return false;
    if (partner.reuses_id || wait.id_recurs) return true;
    if (partner.is_stale) return false;
    return wait.first->frame.is_stale || !cadence_.is_known() || wait.turn < newest_complete_turn_;
}

bool Pairing::is_better_partner(const Wait& wait, const Frame& newcomer) const {
    const Frame& held = wait.candidate->frame;
    if (newcomer.side == held.side) return false;
    const Clock::duration misfit = cadence_.misfit(newcomer, held);
    if (!wait.first) return misfit < settings_.longest_hold;
    // The first frame had been taken from another match, and its camera has sent the next one already.
    if (wait.id_recurs) return true;
    // With no usual gap to go by, a front frame that comes first is most likely in its right place.
    const int margin = cadence_.is_known() ? 2 : newcomer.side == Side::front ? 8 : 1;
    return margin * misfit < cadence_.misfit(wait.first->frame, held);
}

// No better partner has come, but that may have been lost too.
bool Pairing::is_doubtful(const Wait& wait) const {
    if (wait.held_until == Clock::time_point() || cadence_.interval() <= Clock::duration::zero()) {
        return false;
    }
    const Clock::duration misfit = cadence_.misfit(wait.first->frame, wait.candidate->frame);
    if (recent_ids_.is_newest(wait.id)) {
        return misfit > std::max<Clock::duration>(cadence_.interval() / 2, Milliseconds(10));
    }
    return wait.candidate->frame.reuses_id && wait.turn < newest_complete_turn_ &&
           misfit > cadence_.interval() * 3 / 2;
}

void Pairing::complete(Position wait) {
    Pair pair = pair_of(wait->candidate, wait->first);
    pair.is_late_partner = !wait->first;
    if (wait->first && !pair.is_stale()) {
        pair.is_doubtful = is_doubtful(*wait);
        cadence_.note(wait->first->frame, wait->candidate->frame);
        newest_complete_turn_ = std::max(newest_complete_turn_, wait->turn);
        recent_ids_.add(wait->id);
    }
    forget(wait);
    close(std::move(pair));
}

void Pairing::close_alone(const SharedHalf& half, Fault fault) {
    Pair pair = pair_of(half);
    pair.fault = std::move(fault);
    close(std::move(pair));
}

void Pairing::close(Pair pair) {
    const bool is_background =
        std::ranges::any_of(pair.halves, [](const auto& half) { return half && half->frame.can_wait(); });
    (is_background ? closed_stale_ : closed_).push_back(std::move(pair));
}

void Pairing::restart(Position wait) {
    auto& waits = waits_[wait->awaited];
    wait->deadline = listened_[wait->awaited] + settings_.timeout + settings_.tick;
    waits.splice(waits.end(), waits, wait);
}

void Pairing::forget(Position wait) {
    std::erase(held_, wait);
    by_id_.erase(wait->id);
    waits_[wait->awaited].erase(wait);
}

void Pairing::time_out(Position wait) {
    if (wait->candidate) return restart(wait);
    if (!wait->first) return forget(wait);
    close_alone(std::exchange(wait->first, nullptr),
                missing(wait->awaited, fmt::format("within {} ms", settings_.timeout.count())));
    restart(wait);
}

void Pairing::listened_to(Side side, Clock::duration time) {
    listened_[side] += time;
    auto& waits = waits_[side];
    while (!waits.empty() && waits.front().deadline <= listened_[side]) time_out(waits.begin());
}

Clock::time_point Pairing::next_release() const {
    return held_.empty() ? Clock::time_point::max() : held_.front()->held_until;
}

void Pairing::release_held(Clock::time_point now) {
    while (!held_.empty() && next_release() <= now) complete(held_.front());
}

void Pairing::give_up() {
    release_held(Clock::time_point::max());
    by_id_.clear();
    for (auto& waits : waits_) {
        for (const Wait& wait : std::exchange(waits, {})) {
            if (wait.first && !wait.first->frame.outlasts_stop) {
                close_alone(wait.first, missing(wait.awaited, "before the daemon stopped"));
            }
        }
    }
}

std::optional<Pair> Pairing::take_finished() {
    for (auto* closed : {&closed_, &closed_stale_}) {
        if (closed->empty() || !closed->front().is_inspected()) continue;
        Pair pair = std::move(closed->front());
        closed->pop_front();
        return pair;
    }
    return std::nullopt;
}

}  // namespace oresight
