#pragma once

#include <condition_variable>
#include <ctime>
#include <functional>
#include <mutex>

#include "tools/bench/workload.hpp"

namespace oresight::bench {

struct Figures {
    std::size_t pairs = 0;
    /// The median over rounds of the workload, with pairs handed in as fast as they are taken.
    double ms_per_pair = 0;
    double cpu_ms_per_pair = 0;
    /// Sorted.
    std::vector<double> latencies_ms;

    [[nodiscard]] double latency_percentile(double percent) const;
};

/// The time since some fixed moment.
using Stopwatch = std::function<Seconds()>;
Seconds wall_stopwatch();

/// Of all threads together.
double cpu_ms_since(std::clock_t before);

/// Times something that is done with one pair before it takes the next.
Figures time_in_turn(const Workload& workload, Seconds duration,
                     const std::function<void(std::size_t number)>& run_pair,
                     const Stopwatch& stopwatch = wall_stopwatch);

/// Times a pipeline: first at full load for its rate, then at half that rate for its latency. One thread
/// runs it, and any other may report results.
class PipelineTimer {
public:
    /// Hands in a pair, and returns when its last byte was ready to go.
    using Send = std::function<Clock::time_point(std::size_t number)>;

    explicit PipelineTimer(const Workload& workload) : workload_(workload) {}

    /// At most `window` pairs are on their way at once.
    Figures run(Seconds duration, std::size_t window, const Send& send);
    /// The result's frame is the pair's number.
    void note_result(const Result& result);

private:
    void wait_for(std::size_t results);

    const Workload& workload_;
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::vector<Clock::time_point> finished_;  // by the pair's number
    std::size_t results_ = 0;
    std::size_t awaited_ = 0;
    std::exception_ptr failure_;
};

}  // namespace oresight::bench
