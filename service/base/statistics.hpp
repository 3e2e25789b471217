#pragma once

#include <algorithm>
#include <vector>

namespace oresight {

/// The value with that share of the others below it. There must be one, and `percent` is below 100.
template <typename Value>
Value percentile_of(std::vector<Value> values, int percent) {
    const auto chosen = values.begin() + std::ssize(values) * percent / 100;
    std::ranges::nth_element(values, chosen);
    return *chosen;
}

template <typename Value>
Value median_of(std::vector<Value> values) {
    return percentile_of(std::move(values), 50);
}

}  // namespace oresight
