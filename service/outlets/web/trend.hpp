#pragma once

#include <deque>
#include <mutex>

#include "service/base/json.hpp"
#include "service/domain/result.hpp"

namespace oresight::web {

/// One lane's last quarter of an hour, and its last pieces. Any thread may call it.
class Trend {
public:
    void add(const Result& result);

    /// The rate and the decisions over about that long.
    [[nodiscard]] Json summary(std::chrono::seconds time) const;
    [[nodiscard]] Json history() const;

private:
    struct Slot {
        std::int64_t number = 0;
        Each<Decision, std::uint32_t> decisions{};
        std::uint32_t pieces = 0;
        double total_grade = 0;
        Microseconds total_latency{};
        Microseconds worst_latency{};
    };
    struct Sample {
        std::uint32_t sum = 0;
        float grade = 0;
    };

    [[nodiscard]] Clock::duration age() const { return Clock::now() - started_; }
    [[nodiscard]] std::vector<Slot> slots_since(std::int64_t first) const;

    const Clock::time_point started_ = Clock::now();
    mutable std::mutex mutex_;
    std::deque<Slot> slots_;
    std::string recipe_hash_;
    std::deque<Sample> pieces_;
};

}  // namespace oresight::web
