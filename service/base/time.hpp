#pragma once

#include <chrono>
#include <string>

namespace oresight {

/// Timeouts and order use this clock, which never steps.
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;
using Microseconds = std::chrono::microseconds;
using Seconds = std::chrono::duration<double>;
using WallTime = std::chrono::sys_time<Microseconds>;

inline Clock::duration to_ticks(Seconds time) {
    return std::chrono::round<Clock::duration>(time);
}

inline double in_ms(Seconds time) {
    return 1000 * time.count();
}

inline WallTime wall_now() {
    return std::chrono::floor<Microseconds>(std::chrono::system_clock::now());
}

/// As in 2027-01-02T08:15:00.123456Z.
std::string to_iso(WallTime time);

/// An ISO 8601 date, with or without a time. Without `Z` or an offset it is UTC, like every result.
WallTime parse_iso(const std::string& text);

}  // namespace oresight
