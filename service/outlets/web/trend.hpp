#pragma once

#include <deque>
#include <mutex>
#include <numeric>

#include "service/outlets/status.hpp"

namespace oresight::web {

/// One lane's last quarter of an hour. Any thread may call it.
class Trend {
public:
    void add(const Result& result);

    /// Each nozzle's count, about once a second.
    void note_firings(std::vector<std::uint64_t> firings);

    /// The rates and the decisions over about that long.
    [[nodiscard]] Json summary(std::chrono::seconds time, const LaneStatus& lane) const;
    /// Since about a minute ago.
    [[nodiscard]] std::vector<std::uint64_t> latest_firings(std::vector<std::uint64_t> firings) const;
    [[nodiscard]] Json history(const LaneStatus& lane) const;

private:
    struct Slot {
        std::int64_t number = 0;
        Each<Decision, std::uint32_t> decisions{};
        Each<Decision, std::uint32_t> pieces{};
        double cells = 0;
        double total_grade = 0;
        Microseconds total_latency{};
        Microseconds worst_latency{};

        [[nodiscard]] double verdicts() const {
            return std::reduce(decisions.begin(), decisions.end(), 0.0) - decisions[Decision::fault];
        }
        [[nodiscard]] double all_pieces() const {
            return pieces[Decision::accept] + pieces[Decision::reject];
        }
    };

    [[nodiscard]] Clock::duration age() const { return Clock::now() - started_; }
    [[nodiscard]] std::vector<Slot> slots_since(std::int64_t first) const;

    const Clock::time_point started_ = Clock::now();
    mutable std::mutex mutex_;
    std::deque<Slot> slots_;
    std::deque<std::pair<Clock::duration, std::vector<std::uint64_t>>> firings_;
};

}  // namespace oresight::web
