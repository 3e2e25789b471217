#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "service/base/time.hpp"

namespace oresight {

/// It includes its start, but not its end.
struct Period {
    Clock::time_point start;
    Clock::time_point end;

    [[nodiscard]] Clock::duration length() const { return end - start; }
    /// Negative where the two lie apart.
    [[nodiscard]] Clock::duration overlap(Period other) const {
        return std::min(end, other.end) - std::max(start, other.start);
    }
    [[nodiscard]] Period moved(Clock::duration by) const { return {start + by, end + by}; }
    [[nodiscard]] Period stretched(Clock::time_point pivot, double factor) const {
        return {pivot + to_ticks((start - pivot) * factor), pivot + to_ticks((end - pivot) * factor)};
    }

    friend bool operator==(Period, Period) = default;
};

/// A few periods in order. Those that touch become one.
class Periods {
public:
    /// False where it joined another.
    bool add(Period period) {
        const auto first = std::ranges::lower_bound(periods_, period.start, {}, &Period::end);
        const auto last = std::ranges::upper_bound(periods_, period.end, {}, &Period::start);
        const bool stands_alone = first == last;
        if (!stands_alone) {
            period = {std::min(period.start, first->start), std::max(period.end, last[-1].end)};
        }
        periods_.insert(periods_.erase(first, last), period);
        return stands_alone;
    }
    /// Drops those that have ended by then, and keeps the others whole.
    void forget_until(Clock::time_point time) { periods_.erase(periods_.begin(), first_to_outlast(time)); }
    /// Drops all that lies after that time.
    void end_at(Clock::time_point time) {
        periods_.erase(std::ranges::lower_bound(periods_, time, {}, &Period::start), periods_.end());
        if (!periods_.empty()) periods_.back().end = std::min(periods_.back().end, time);
    }

    [[nodiscard]] std::span<const Period> all() const { return periods_; }
    [[nodiscard]] bool contains(Clock::time_point time) const {
        const auto period = first_to_outlast(time);
        return period != periods_.end() && period->start <= time;
    }
    [[nodiscard]] Clock::duration time_within(Period window) const {
        Clock::duration sum{};
        for (auto period = first_to_outlast(window.start);
             period != periods_.end() && period->start < window.end; ++period) {
            sum += period->overlap(window);
        }
        return sum;
    }
    /// Of no length where they cover all of it.
    [[nodiscard]] Period longest_gap_within(Period window) const {
        Period longest{window.start, window.start};
        const auto consider = [&](Clock::time_point end) {
            if (end - window.start > longest.length()) longest = {window.start, end};
        };
        for (const Period period : periods_) {
            consider(std::min(period.start, window.end));
            window.start = std::max(window.start, period.end);
        }
        consider(window.end);
        return longest;
    }

private:
    [[nodiscard]] std::vector<Period>::const_iterator first_to_outlast(Clock::time_point time) const {
        return std::ranges::upper_bound(periods_, time, {}, &Period::end);
    }

    std::vector<Period> periods_;
};

}  // namespace oresight
