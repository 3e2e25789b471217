#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "service/base/time.hpp"

namespace oresight::test {

/// In milliseconds, by nearest rank.
inline double percentile(std::vector<Clock::duration> times, double percent) {
    if (times.empty()) return NAN;
    std::ranges::sort(times);
    const auto rank = static_cast<std::size_t>(std::ceil(percent * static_cast<double>(times.size()) / 100));
    return in_ms(times.at(rank - 1));
}

}  // namespace oresight::test
