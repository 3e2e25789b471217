#pragma once

#include <mutex>
#include <utility>

namespace oresight {

/// A value that any thread may read or replace.
template <typename Value>
class Guarded {
public:
    Guarded() = default;
    explicit Guarded(Value value) : value_(std::move(value)) {}

    [[nodiscard]] Value get() const {
        const std::scoped_lock lock(mutex_);
        return value_;
    }
    void set(Value value) { exchange(std::move(value)); }
    Value exchange(Value value) {
        const std::scoped_lock lock(mutex_);
        return std::exchange(value_, std::move(value));
    }

private:
    mutable std::mutex mutex_;
    Value value_{};
};

}  // namespace oresight
