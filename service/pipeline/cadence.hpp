#pragma once

#include "service/base/statistics.hpp"
#include "service/domain/frame.hpp"

namespace oresight {

/// The usual times of a lane's pairs: from one to the next, and from the front frame to the back.
class Cadence {
public:
    void note(const Frame& one, const Frame& partner) {
        gaps_.add(gap_between(one, partner));
        if (const auto last = std::exchange(last_, one.exposure)) intervals_.add(one.exposure - *last);
    }

    [[nodiscard]] bool is_known() const { return !gaps_.empty(); }
    [[nodiscard]] Clock::duration interval() const { return intervals_.median(); }

    /// From a pair's last frame to the next one's first.
    [[nodiscard]] Clock::duration rest() const { return interval() - std::chrono::abs(gaps_.median()); }
    /// How long after a frame of that side its partner comes.
    [[nodiscard]] Clock::duration wait_after(Side side) const {
        return std::max(side == Side::front ? gaps_.median() : -gaps_.median(), Clock::duration::zero());
    }

    /// How far the gap between these two is from the usual one. Zero where that is only jitter.
    [[nodiscard]] Clock::duration misfit(const Frame& one, const Frame& partner) const {
        const Clock::duration usual = gaps_.median();
        std::vector<Clock::duration> jitter{Microseconds(400)};
        for (const Clock::duration gap : gaps_.values()) {
            jitter.push_back(std::max(std::chrono::abs(gap - usual), jitter.front()));
        }
        const Clock::duration deviation = std::chrono::abs(gap_between(one, partner) - usual);
        return deviation > 4 * median_of(jitter) ? deviation : Clock::duration::zero();
    }

private:
    static Clock::duration gap_between(const Frame& one, const Frame& partner) {
        return (partner.exposure - one.exposure) * (one.side == Side::front ? 1 : -1);
    }

    Recent<Clock::duration> gaps_{15};
    Recent<Clock::duration> intervals_{15};
    std::optional<Clock::time_point> last_;
};

}  // namespace oresight
