#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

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

}  // namespace oresight
