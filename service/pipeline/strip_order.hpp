#pragma once

#include <deque>
#include <map>

#include "service/pipeline/pair.hpp"

namespace oresight {

/// Puts live strips that overtook one another back in order. One that leaves a gap is held for a moment, and
/// a strip that comes again, or after its place was given up, is a fault. It has no clock and no threads.
class StripOrder {
public:
    struct Settings {
        Clock::duration longest_hold{};
        /// For so long, a number that was given up means a late strip and not a counter that was set anew.
        Clock::duration memory{};
    };

    explicit StripOrder(Settings settings) : settings_(settings) {}

    /// Any pair at all. Only a stream's are ever held.
    void add(Pair pair, Clock::time_point now);
    [[nodiscard]] std::optional<Pair> take(Clock::time_point now);
    /// When `take` will stop waiting for a gap.
    [[nodiscard]] Clock::time_point next_release() const {
        return held_.empty() ? Clock::time_point::max() : held_until_;
    }

private:
    /// Enough to know a strip that is sent again.
    using Likeness = std::tuple<Size, Measurement, Measurement>;

    [[nodiscard]] static Likeness likeness_of(const Pair& pair);
    std::optional<Fault> misplacement_of(const Pair& pair, std::uint64_t number, Clock::time_point now);
    void release_next(Clock::time_point now);
    void release_all(Clock::time_point now);

    const Settings settings_;
    std::optional<std::uint64_t> next_;
    std::map<std::uint64_t, Pair> held_;
    Clock::time_point held_until_;
    /// The numbers that were given up, each with when.
    std::map<std::uint64_t, Clock::time_point> given_up_;
    std::uint64_t first_ = 0;
    std::map<std::uint64_t, Likeness> seen_;
    std::deque<Pair> ready_;
};

}  // namespace oresight
