#pragma once

#include <atomic>

#include "service/base/time.hpp"

namespace oresight {

/// Notices that the whole process has stood still, as under SIGSTOP, swapping or a paused virtual machine.
/// One thread calls `tick` once each `period`, and any may ask.
class StallWatch {
public:
    StallWatch(Clock::duration shortest_stall, Clock::time_point now)
        : shortest_stall_(shortest_stall), last_tick_(now) {}

    [[nodiscard]] Clock::duration shortest_stall() const { return shortest_stall_; }
    [[nodiscard]] Clock::duration period() const { return shortest_stall_ / 2; }

    void tick(Clock::time_point now) {
        if (now - last_tick_.load() > shortest_stall_) {
            stall_start_ = last_tick_.load();
            all_awake_at_ = now + time_to_wake;
        }
        last_tick_ = now;
    }

    /// Since when that may have waited which wakes a thread `now`.
    [[nodiscard]] Clock::time_point waiting_since(Clock::time_point now) const {
        if (const Clock::time_point last = last_tick_; now - last > shortest_stall_) return last;
        return now < all_awake_at_.load() ? stall_start_.load() : now;
    }

private:
    static constexpr Milliseconds time_to_wake{20};

    const Clock::duration shortest_stall_;
    std::atomic<Clock::time_point> last_tick_;
    std::atomic<Clock::time_point> stall_start_;
    std::atomic<Clock::time_point> all_awake_at_;
};

}  // namespace oresight
