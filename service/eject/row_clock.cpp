#include "service/eject/row_clock.hpp"

#include <algorithm>
#include <vector>

namespace oresight::eject {
namespace {

constexpr std::chrono::seconds window(2);
constexpr std::size_t fewest_kept = 64;
constexpr std::size_t most_kept = 256;
/// A strip that comes later than this was held up, or the camera has paused.
constexpr Milliseconds most_jitter(8);
/// Strips that have not caught up by then show that the camera has become slower.
constexpr std::chrono::seconds longest_hold_up(5);

}  // namespace

RowClock::Correction RowClock::add(const Strip& strip, ExpectedPeriods expected) {
    const auto sample = continuation(strip);
    last_number_ = strip.number;
    if (!sample) {
        samples_ = {{0, strip.arrival, first_tag_ = strip.tag}};
        refit(expected);
        held_up_ = 0;
        return {};
    }
    const std::int64_t row_before = samples_.back().row;
    const Clock::time_point thought = time_of(row_before);
    // A sender that is short of time falls behind and catches up, which says nothing about its camera.
    const bool is_held_up =
        !strip.is_stated && (held_up_ > 0 || is_settled()) && delay_of(*sample) > most_jitter;
    if (!is_held_up) samples_.erase(samples_.end() - static_cast<std::ptrdiff_t>(held_up_), samples_.end());
    held_up_ = is_held_up ? held_up_ + 1 : 0;
    samples_.push_back(*sample);
    if (const std::size_t kept = samples_since_pause(); kept > 0) {
        keep_last(kept);
    } else if (is_held_up) {
        if (sample->time - samples_[samples_.size() - held_up_].time < longest_hold_up) return {};
        keep_last(held_up_);
    }
    while (samples_.size() > most_kept ||
           (samples_.size() > fewest_kept && sample->time - samples_.front().time > window)) {
        samples_.pop_front();
    }
    refit(expected);
    return {first_tag_, time_of(row_before) - thought};
}

void RowClock::keep_last(std::size_t count) {
    while (samples_.size() > count) samples_.pop_front();
    if (!samples_.empty()) first_tag_ = samples_.front().tag;
    held_up_ = 0;
}

bool RowClock::is_settled() const {
    return samples_.size() >= most_kept ||
           (samples_.size() >= fewest_kept / 4 && samples_.back().time - samples_.front().time >= window / 2);
}

Clock::time_point RowClock::time_of(std::int64_t row) const {
    return anchor_.time + to_ticks(period_ * static_cast<double>(row - anchor_.row));
}

// Lost strips leave the clock running, but a counter that was set anew does not.
std::optional<RowClock::Sample> RowClock::continuation(const Strip& strip) const {
    const std::uint64_t step = strip.number - last_number_;
    if (samples_.empty() || step == 0 || step > most_kept) return std::nullopt;
    const Sample sample{samples_.back().row + static_cast<std::int64_t>(step) * strip.rows, strip.arrival,
                        strip.tag};
    if (step > 1 && std::chrono::abs(delay_of(sample)) > most_jitter) return std::nullopt;
    return sample;
}

// A pause makes strips late in one step. A delay that creeps is a slightly slower camera's, if it creeps
// slowly, and one that has grown is a sender's, which may stay equally late for a while.
Milliseconds RowClock::proof_of_pause() const {
    constexpr Milliseconds after_a_step(50);
    constexpr Milliseconds after_creeping(250);
    constexpr Milliseconds after_growth(1000);
    if (held_up_ == 0) return after_a_step;
    const auto first = samples_.end() - static_cast<std::ptrdiff_t>(held_up_);
    const auto delay = [this](const Sample& sample) { return delay_of(sample); };
    if (delay(samples_.back()) - delay(*std::ranges::min_element(first, samples_.end(), {}, delay)) >
        most_jitter) {
        return after_growth;
    }
    return delay(*first) - delay(first[-1]) > most_jitter ? after_a_step : after_creeping;
}

// Strips that were held up catch up. After a pause of the camera, they all come equally late.
std::size_t RowClock::samples_since_pause() const {
    const Milliseconds proof = proof_of_pause();
    const auto in_time = std::find_if(samples_.rbegin(), samples_.rend(), [this](const Sample& sample) {
        return delay_of(sample) <= most_jitter;
    });
    const auto delayed = static_cast<std::size_t>(in_time - samples_.rbegin());
    const Sample& last = samples_.back();
    for (std::size_t count = 2; count <= delayed; ++count) {
        const Sample& sample = samples_[samples_.size() - count];
        if (std::chrono::abs(delay_of(sample) - delay_of(last)) > most_jitter) return 0;
        if (count >= 3 && last.time - sample.time >= proof) return count;
    }
    return 0;
}

RowClock::Fit RowClock::fit_with(Seconds period) const {
    const auto lag = [&, first = samples_.front()](const Sample& sample) {
        return sample.time - first.time - period * static_cast<double>(sample.row - first.row);
    };
    const Sample& earliest = *std::ranges::min_element(samples_, {}, lag);
    Seconds total{};
    for (const Sample& sample : samples_) total += lag(sample);
    return {period, earliest, total / static_cast<double>(samples_.size()) - lag(earliest)};
}

// Of all lines below the samples, the nearest is that edge of their lower hull which spans their middle.
Seconds RowClock::measured_period() const {
    const auto slope = [](const Sample& from, const Sample& to) {
        return Seconds(to.time - from.time) / static_cast<double>(to.row - from.row);
    };
    std::vector<Sample> hull;
    for (const Sample& sample : samples_) {
        while (hull.size() > 1 && slope(hull.end()[-2], hull.back()) >= slope(hull.back(), sample)) {
            hull.pop_back();
        }
        hull.push_back(sample);
    }
    const std::int64_t middle = (samples_.front().row + samples_.back().row) / 2;
    const auto after = std::ranges::upper_bound(hull, middle, {}, &Sample::row);
    return slope(after[-1], *after);
}

void RowClock::refit(ExpectedPeriods expected) {
    Fit best = fit_with(expected[1]);
    if (expected[0] != expected[1]) {
        best = std::ranges::min(best, fit_with(expected[0]), {}, &Fit::mean_delay);
    }

    // Jitter alone lets some other period fit a little better, so that must do far better than chance.
    constexpr std::size_t fewest_to_measure = 8;
    constexpr double far_better = 16;
    constexpr Microseconds negligible(100);
    if (samples_.size() >= fewest_to_measure) {
        const Fit measured = fit_with(measured_period());
        const Seconds gain = best.mean_delay - measured.mean_delay;
        // A backlog's strips come all at once.
        const bool is_plausible = measured.period > best.period / 4;
        if (is_plausible && gain > negligible &&
            gain * static_cast<double>(samples_.size()) > far_better * measured.mean_delay) {
            best = measured;
        }
    }
    anchor_ = best.anchor;
    period_ = best.period;
}

}  // namespace oresight::eject
