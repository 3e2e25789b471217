#pragma once

#include <algorithm>
#include <deque>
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

/// The last few of a series of values.
template <typename Value>
class Recent {
public:
    explicit Recent(std::size_t capacity) : capacity_(capacity) {}

    void add(Value value) {
        if (values_.size() == capacity_) values_.pop_front();
        values_.push_back(std::move(value));
    }
    void clear() { values_.clear(); }
    /// Oldest first.
    [[nodiscard]] const std::deque<Value>& values() const { return values_; }
    [[nodiscard]] bool empty() const { return values_.empty(); }
    /// Zero while there are none.
    [[nodiscard]] Value median() const {
        return empty() ? Value() : median_of(std::vector(values_.begin(), values_.end()));
    }

private:
    std::size_t capacity_;
    std::deque<Value> values_;
};

}  // namespace oresight
