#include "service/eject/schedule.hpp"

namespace oresight::eject {
namespace {

constexpr std::chrono::seconds duty_window(1);
/// A belt that has all but stopped must not hold a valve open.
constexpr std::chrono::seconds longest_pulse(2);

Clock::time_point start_of(const Target& target) {
    return target.period.start;
}

void merge_into(std::deque<Target>& sorted, std::vector<Target> news) {
    if (news.empty()) return;
    std::ranges::stable_sort(news, {}, start_of);
    const auto unmoved =
        std::ranges::upper_bound(sorted, start_of(news.front()), {}, start_of) - sorted.begin();
    const auto first_new = sorted.insert(sorted.end(), news.begin(), news.end());
    std::ranges::inplace_merge(sorted.begin() + unmoved, first_new, sorted.end(), {}, start_of);
}

/// Air that comes later than this no longer meets the piece's middle.
bool is_too_late(Period pulse, Clock::time_point now) {
    return now > pulse.start + std::max<Clock::duration>(pulse.length() / 2, Milliseconds(1));
}

}  // namespace

Schedule::Schedule(const Geometry& geometry, NozzleSettings settings)
    : motion_(geometry.motion),
      settings_(std::move(settings)),
      speed_m_s_(geometry.speed_m_s),
      pulses_(static_cast<std::size_t>(settings_.count)),
      firings_(pulses_.size()) {}

template <typename Move>
void Schedule::retime(Move move) {
    for (auto* targets : {&shots_, &neighbours_}) {
        std::ranges::for_each(*targets, move);
        if (!std::ranges::is_sorted(*targets, {}, start_of)) std::ranges::stable_sort(*targets, {}, start_of);
    }
}

void Schedule::add(const Plan& plan, Clock::time_point now) {
    set_speed(plan.speed_m_s, now);
    if (plan.correction.by != Clock::duration::zero()) {
        retime([&](Target& target) {
            if (target.piece.plan >= plan.correction.from_tag) {
                target.period = target.period.moved(plan.correction.by);
            }
        });
    }
    if (!plan.replaced.empty()) call_off(plan.replaced);
    fates_.open(plan);
    merge_into(shots_, plan.shots);
    merge_into(neighbours_, plan.neighbours);
}

void Schedule::call_off(std::vector<PieceId> pieces) {
    std::ranges::sort(pieces);
    const auto is_listed = [&](const Target& target) {
        return std::ranges::binary_search(pieces, target.piece);
    };
    for (const Target& shot : shots_) {
        if (is_listed(shot)) settle(shot, ShotFate::replaced);
    }
    std::erase_if(shots_, is_listed);
    std::erase_if(neighbours_, is_listed);
}

void Schedule::set_speed(double speed_m_s, Clock::time_point now) {
    if (speed_m_s == speed_m_s_) return;
    const double stretch = std::exchange(speed_m_s_, speed_m_s) / speed_m_s;
    if (motion_ == Motion::fall) return;
    // A valve's lead stays what it is.
    retime([&](Target& target) { target.period = target.period.stretched(now - settings_.lead, stretch); });
}

std::optional<Clock::time_point> Schedule::next_due() const {
    return shots_.empty() ? std::nullopt : std::optional(start_of(shots_.front()));
}

std::vector<Pulse> Schedule::release(Clock::time_point now, Clock::time_point until) {
    std::vector<Pulse> pulses;
    while (!shots_.empty() && start_of(shots_.front()) <= until) {
        const Target shot = shots_.front();
        shots_.pop_front();
        fire(shot, now, pulses);
    }
    forget_neighbours_until(now);
    return pulses;
}

void Schedule::forget_neighbours_until(Clock::time_point now) {
    while (!neighbours_.empty() && neighbours_.front().period.end < now) neighbours_.pop_front();
}

void Schedule::settle(const Target& shot, ShotFate fate) {
    if (!shot.is_settled) fates_.settle(shot.piece, fate);
}

// A neighbour may become known while a long shot is under way, so that is given out a slice at a time.
std::optional<Target> Schedule::split_off_rest(Target& shot) const {
    const Clock::duration slice = std::max<Clock::duration>(Milliseconds(20), 4 * settings_.shortest_pulse);
    if (!settings_.spares_neighbours || shot.period.length() < 2 * slice) return std::nullopt;
    Target rest = shot;
    shot.period.end = shot.period.start + slice;
    // The two overlap, so that the valve stays open between them.
    rest.period.start = shot.period.end - slice / 4;
    return rest;
}

void Schedule::fire(Target shot, Clock::time_point now, std::vector<Pulse>& pulses) {
    if (shot.is_settled ? now >= shot.period.end : is_too_late(shot.period, now)) {
        return settle(shot, ShotFate::late);
    }
    const Clock::time_point start = std::max(shot.period.start, now);
    shot.period = {start,
                   std::clamp(shot.period.end, start + settings_.shortest_pulse, start + longest_pulse)};
    std::optional<Target> rest = split_off_rest(shot);

    ShotFate excuse = ShotFate::spared;
    std::optional<Period> first;
    for (int nozzle = shot.first_nozzle; nozzle <= shot.last_nozzle; ++nozzle) {
        const Period period = clear_of_neighbours(nozzle, shot.period);
        if (period.length() < settings_.shortest_pulse) continue;
        Periods& past = pulses_.begin()[nozzle];
        past.forget_until(now - duty_window);
        if (!is_within_duty(past, period)) {
            excuse = ShotFate::overworked;
            continue;
        }
        if (past.add(period)) ++firings_.begin()[nozzle];
        pulses.push_back({nozzle, period});
        if (!first || period.start < first->start) first = period;
    }
    if (first && !shot.is_settled) released_.push_back({shot.piece, *first});
    if (!first && !rest) settle(shot, excuse);
    if (!rest) return;
    rest->is_settled = shot.is_settled || first;
    merge_into(shots_, {*rest});
}

Period Schedule::clear_of_neighbours(int nozzle, Period period) const {
    Periods taken;
    for (const Target& neighbour : neighbours_) {
        if (neighbour.period.start >= period.end) break;
        if (neighbour.first_nozzle <= nozzle && nozzle <= neighbour.last_nozzle) taken.add(neighbour.period);
    }
    return taken.longest_gap_within(period);
}

bool Schedule::is_within_duty(const Periods& past, Period period) const {
    if (settings_.duty >= 1) return true;
    const Clock::duration added = period.length() - past.time_within(period);
    return past.time_within({period.end - duty_window, Clock::time_point::max()}) + added <=
           settings_.duty * duty_window;
}

void Schedule::confirm(Clock::time_point now, Clock::time_point delivered) {
    std::erase_if(released_, [&](Released& shot) {
        const bool came_late = !std::exchange(shot.is_confirmed, true) && is_too_late(shot.pulse, delivered);
        if (!came_late && shot.pulse.start > now) return false;
        fates_.settle(shot.piece, came_late ? ShotFate::late : ShotFate::fired);
        return true;
    });
}

void Schedule::abandon(ShotFate fate, Clock::time_point now) {
    for (const Released& shot : std::exchange(released_, {})) {
        fates_.settle(shot.piece, shot.is_confirmed && shot.pulse.start <= now ? ShotFate::fired : fate);
    }
    for (const Target& shot : std::exchange(shots_, {})) settle(shot, fate);
    forget_neighbours_until(now);
    for (Periods& past : pulses_) past.end_at(now);
}

}  // namespace oresight::eject
