#pragma once

#include <deque>

#include "service/base/statistics.hpp"
#include "service/pipeline/pair.hpp"

namespace oresight {

/// A frame for a worker. Its `fetch` holds its buffer and its place in the lane.
struct Job {
    SharedHalf half;
    Fetch fetch;
    /// It is to become a fault, unread.
    bool is_shed = false;
    /// No other pair waits behind it, so the page may have to show it for long.
    bool may_be_last = false;
};

/// The frames that wait for a lane's workers, live ones first. Where more come than can be judged in time, it
/// sheds the old ones. It has no clock and no threads.
class JobQueue {
public:
    /// Without a `time_limit`, nothing is shed.
    JobQueue(std::optional<Milliseconds> time_limit, int workers)
        : time_limit_(time_limit), workers_(workers) {}

    void push(Job job);
    [[nodiscard]] bool empty() const { return live_.empty() && stale_.empty(); }
    [[nodiscard]] std::size_t size() const { return live_.size() + stale_.size(); }
    /// There must be one.
    Job pop(Clock::time_point now);
    /// How long a worker took over a frame.
    void note_cost(Clock::duration cost);

    /// For a sender that finds the lane full. Held back for long, it would queue frames where their age
    /// cannot be seen, so then that side's oldest frame is shed to make room.
    std::optional<Job> make_room(Side side, Clock::time_point now);

private:
    [[nodiscard]] bool is_too_old(const Half& half, Clock::time_point now) const;
    void shed(Job& job, Clock::time_point now);

    const std::optional<Milliseconds> time_limit_;
    const int workers_;
    std::deque<Job> live_;
    std::deque<Job> stale_;
    Recent<Clock::duration> costs_{9};
    Clock::time_point overloaded_until_;
    std::optional<Clock::time_point> full_since_;
};

}  // namespace oresight
