#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "service/base/time.hpp"

namespace oresight {

/// Returns false at once when a stop is requested.
inline bool sleep_unless_stopped(const std::stop_token& stop, Clock::duration time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    return !stop.stop_requested();
}

/// A thread that calls `tick` with a pause of `period` before each call, until it is destroyed.
inline std::jthread every(Clock::duration period, std::function<void()> tick) {
    return std::jthread([period, tick = std::move(tick)](const std::stop_token& stop) {
        while (sleep_unless_stopped(stop, period)) tick();
    });
}

/// Lets any thread cut another's pause short.
class Nudge {
public:
    void give() {
        const std::scoped_lock lock(mutex_);
        is_given_ = true;
        given_.notify_one();
    }
    /// Returns false at once when a stop is requested.
    bool wait_for(const std::stop_token& stop, Clock::duration time) {
        std::unique_lock lock(mutex_);
        given_.wait_for(lock, stop, time, [this] { return std::exchange(is_given_, false); });
        return !stop.stop_requested();
    }

private:
    std::mutex mutex_;
    std::condition_variable_any given_;
    bool is_given_ = false;
};

}  // namespace oresight
