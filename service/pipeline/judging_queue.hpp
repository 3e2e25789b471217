#pragma once

#include <deque>

#include "service/pipeline/pair.hpp"

namespace oresight {

/// The inspected pairs of a lane, on their way to a result. Finding pieces takes too long for the lane's
/// lock, so those pairs become tasks for its workers: any number of frames at once, but one strip at a time.
/// Results leave in the order in which their pairs came. It has no clock and no threads.
class JudgingQueue {
public:
    struct Task {
        Pair pair;
        /// It goes to the lane's `StreamJudge`.
        bool is_of_stream = false;
        /// For the worker to fill.
        std::vector<Judged> outcome;
        bool is_done = false;
    };

    void add(Pair pair);

    [[nodiscard]] bool has_task() const;
    /// There must be one. Until `note_done`, it is the caller's own, with no lock.
    [[nodiscard]] Task& start_task();
    void note_done(Task& task);

    [[nodiscard]] std::optional<std::vector<Judged>> take_done();
    /// More frames would only wait here.
    [[nodiscard]] bool is_full() const { return tasks_.size() >= 64; }

private:
    std::deque<Task> tasks_;
    std::deque<Task*> unstarted_;
    bool is_stream_busy_ = false;
    bool was_stream_ = false;
};

}  // namespace oresight
