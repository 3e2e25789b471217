#include "service/health/gap_watch.hpp"

#include <cmath>

namespace oresight::health {
namespace {

constexpr std::ptrdiff_t window = 9;
constexpr std::ptrdiff_t fits_needed = 7;
constexpr int pairs_at_start = 16;
/// As a share of a trigger.
constexpr double most_jitter = 0.35;

}  // namespace

void GapWatch::note(const Each<Side, Clock::time_point>& exposures, bool is_vouched_for) {
    if (const auto& earlier = exposures_[Side::front]; !earlier.empty()) {
        intervals_.add(exposures[Side::front] - earlier.values().back());
        interval_ = intervals_.median();
    }
    for (const Side side : both_sides) exposures_[side].add(exposures[side]);
    if (is_vouched_for) shift_ = 0;
    // Such a burst is a backlog, whose times say nothing about the cameras.
    if (interval_ < Milliseconds(1)) return;

    const std::optional<int> fit = gaps_.empty() ? 0 : likeliest_shift();
    fits_.add(fit);
    if (fit && fits_among_last(window, *fit) >= fits_needed && (fit == 0 || was_steady_)) shift_ = *fit;
    check_start();
    if (is_vouched_for) shift_ = 0;

    // A gap that has moved is the usual one only once it has stayed, and is no shift.
    pairs_off_ = fit == 0 ? 0 : std::min(pairs_off_ + 1, memory);
    if (shift_ != 0 || (fit != 0 && was_steady_ && pairs_off_ < memory && !is_vouched_for)) return;
    const Clock::duration gap = exposures[Side::back] - exposures[Side::front];
    gaps_.add(gap);
    phases_.add(Seconds(gap) / interval_);
    was_steady_ =
        std::ssize(fits_.values()) >= window &&
        100 * std::count(fits_.values().begin(), fits_.values().end(), 0) >= 85 * std::ssize(fits_.values());
}

// A lane may be out of step from its start. Then no gap is usual, but that of just one trigger is no
// accident.
void GapWatch::check_start() {
    if (first_pairs_ == pairs_at_start) return;
    if (interval_ > Milliseconds(5)) {
        first_shifts_ += std::clamp(fitting_shift({}, 0.15).value_or(0), -2, 2) % 2;
    }
    if (++first_pairs_ < pairs_at_start || std::abs(first_shifts_) < pairs_at_start * 3 / 4) return;
    shift_ = first_shifts_ > 0 ? 1 : -1;
    for (int pair = 0; pair <= pairs_at_start; ++pair) {
        gaps_.add({});
        phases_.add(0);
    }
}

// A gap may be a fixed time. But where a sender hands over one frame after the other, it shrinks and grows
// with the pace.
std::optional<int> GapWatch::likeliest_shift() const {
    const Clock::duration fixed = gaps_.median();
    const std::optional<int> fit = fitting_shift(fixed, most_jitter);
    const double phase = phases_.median();
    const auto paced = std::chrono::round<Clock::duration>(phase * interval_);
    const bool may_have_moved =
        std::abs(phase) < 1 && std::chrono::abs(paced - fixed) > most_jitter * interval_;
    // An alarm ends only with the gap that was usual.
    if (shift_ != 0 || !may_have_moved) return fit;
    const std::optional<int> paced_fit = fitting_shift(paced, most_jitter);
    return paced_fit == 0 || !fit ? paced_fit : fit;
}

std::optional<int> GapWatch::fitting_shift(Clock::duration usual, double tolerance) const {
    const Clock::time_point front = exposures_[Side::front].values().back();
    const Clock::time_point back = exposures_[Side::back].values().back();
    // The true partner of the frame that came early is among the other camera's earlier frames.
    const bool is_back_late = back - front > usual;
    const Clock::time_point expected = is_back_late ? front + usual : back - usual;
    const auto& times = exposures_[is_back_late ? Side::back : Side::front].values();
    const auto error = [&](auto time) { return std::chrono::abs(*time - expected); };
    auto nearest = times.rbegin();
    for (auto time = nearest + 1; time != times.rend() && time[-1] > expected; ++time) {
        if (error(time) < error(nearest)) nearest = time;
    }
    if (error(nearest) <= tolerance * interval_) {
        return static_cast<int>(nearest - times.rbegin()) * (is_back_late ? 1 : -1);
    }

    // Just after a jump, that frame is one that found no partner. On a regular line, the count will do.
    const double triggers = Seconds(back - front - usual) / interval_;
    const bool is_whole = std::abs(triggers - std::round(triggers)) <= tolerance && std::abs(triggers) < 1e6;
    return is_whole ? std::optional(static_cast<int>(std::lround(triggers))) : std::nullopt;
}

bool GapWatch::has_doubts() const {
    constexpr std::ptrdiff_t run = 3;
    const int shift = was_steady_ ? fits_.values().back().value_or(0) : 0;
    return shift != 0 && fits_among_last(run, shift) == run;
}

std::ptrdiff_t GapWatch::fits_among_last(std::ptrdiff_t pairs, int shift) const {
    const auto& fits = fits_.values();
    return std::count(fits.end() - std::min(std::ssize(fits), pairs), fits.end(), shift);
}

}  // namespace oresight::health
