#pragma once

#include <mutex>

#include "service/base/periods.hpp"

namespace oresight {

/// When each of a simulated bank's valves was open, or is to be. Any thread may call it.
class ValveLog {
public:
    explicit ValveLog(int valves) : open_(static_cast<std::size_t>(valves)) {}

    [[nodiscard]] int valves() const { return static_cast<int>(open_.size()); }

    void open(int valve, Period period) {
        const std::scoped_lock lock(mutex_);
        open_.begin()[valve].add(period);
    }
    /// Also calls off its later openings.
    void close(int valve, Clock::time_point time) {
        const std::scoped_lock lock(mutex_);
        open_.begin()[valve].end_at(time);
    }
    void close_all(Clock::time_point time) {
        for (int valve = 0; valve < valves(); ++valve) close(valve, time);
    }
    void forget_until(Clock::time_point time) {
        const std::scoped_lock lock(mutex_);
        for (Periods& periods : open_) periods.forget_until(time);
    }

    [[nodiscard]] Periods of(int valve) const {
        const std::scoped_lock lock(mutex_);
        return open_.begin()[valve];
    }

private:
    mutable std::mutex mutex_;
    std::vector<Periods> open_;
};

}  // namespace oresight
