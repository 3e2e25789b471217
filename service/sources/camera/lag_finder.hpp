#pragma once

#include "service/sources/camera/trigger_matcher.hpp"

namespace oresight {

/// Notices two cameras that take turns and never pair, which a wrong `back_lag_ms` looks like.
class LagFinder {
public:
    /// Once in each such run: how much later than expected the back camera's frames are taken.
    [[nodiscard]] std::optional<Clock::duration> note(const Captures& trigger) {
        const bool has_back = trigger.sides[Side::back].has_value();
        const bool is_lone = has_back != trigger.sides[Side::front].has_value();
        const Side side = has_back ? Side::back : Side::front;
        turns_ = is_lone && side != last_side_ ? turns_ + 1 : 0;
        last_side_ = side;
        const Clock::duration gap = trigger.time - std::exchange(last_time_, trigger.time);
        const Clock::duration lag = has_back ? gap : -gap;
        const Clock::duration before = std::exchange(last_lag_, lag);
        if (turns_ != turns_to_tell) return std::nullopt;
        return std::chrono::abs(lag) < std::chrono::abs(before) ? lag : before;
    }

private:
    static constexpr std::uint64_t turns_to_tell = 10;

    std::uint64_t turns_ = 0;
    Side last_side_ = Side::back;
    Clock::time_point last_time_;
    Clock::duration last_lag_{};
};

}  // namespace oresight
