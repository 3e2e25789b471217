#include "tools/bench/timing.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "service/base/statistics.hpp"
#include "service/base/text.hpp"
#include "tools/cli/frame_sender.hpp"

namespace oresight::bench {
namespace {

/// Repeats rounds of the workload for about `duration`, after one that warms up.
Figures time_rounds(const Workload& workload, Seconds duration, const std::function<void()>& run_round,
                    const Stopwatch& stopwatch = wall_stopwatch) {
    run_round();
    std::vector<double> rounds;
    const std::clock_t cpu_before = std::clock();
    for (const auto end = Clock::now() + duration; rounds.empty() || Clock::now() < end;) {
        const Seconds start = stopwatch();
        run_round();
        rounds.push_back(in_ms(stopwatch() - start));
    }
    const double cpu_ms = cpu_ms_since(cpu_before);

    const std::size_t pairs = rounds.size() * workload.size();
    return {pairs, median_of(rounds) / static_cast<double>(workload.size()),
            cpu_ms / static_cast<double>(pairs)};
}

}  // namespace

Seconds wall_stopwatch() {
    return Clock::now().time_since_epoch();
}

double cpu_ms_since(std::clock_t before) {
    return 1000 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
}

double Figures::latency_percentile(double percent) const {
    return latencies_ms.at(
        static_cast<std::size_t>(std::ceil(percent / 100 * static_cast<double>(latencies_ms.size()))) - 1);
}

Figures time_in_turn(const Workload& workload, Seconds duration,
                     const std::function<void(std::size_t number)>& run_pair, const Stopwatch& stopwatch) {
    std::vector<double> latencies;
    Figures figures = time_rounds(
        workload, duration,
        [&] {
            for (std::size_t number = 0; number < workload.size(); ++number) {
                const Seconds start = stopwatch();
                run_pair(number);
                latencies.push_back(in_ms(stopwatch() - start));
            }
        },
        stopwatch);
    figures.latencies_ms.assign(latencies.end() - static_cast<std::ptrdiff_t>(figures.pairs),
                                latencies.end());
    std::ranges::sort(figures.latencies_ms);
    return figures;
}

Figures PipelineTimer::run(Seconds duration, std::size_t window, const Send& send) {
    std::size_t next = 0;
    const auto send_next = [&] {
        if (next >= window) wait_for(next - window + 1);
        return send(next++);
    };
    Figures figures = time_rounds(workload_, duration, [&] {
        for (std::size_t count = 0; count < workload_.size(); ++count) send_next();
    });
    wait_for(next);

    const std::size_t first = next;
    std::vector<Clock::time_point> sent;
    tools::Pacer pacer(1000 / figures.ms_per_pair / 2);
    for (const auto end = Clock::now() + duration; sent.empty() || Clock::now() < end;) {
        pacer.wait();
        sent.push_back(send_next());
    }
    wait_for(next);
    for (std::size_t index = 0; index < sent.size(); ++index) {
        figures.latencies_ms.push_back(in_ms(finished_[first + index] - sent[index]));
    }
    std::ranges::sort(figures.latencies_ms);
    return figures;
}

void PipelineTimer::note_result(const Result& result) {
    const auto now = Clock::now();
    const std::scoped_lock lock(mutex_);
    try {
        const std::size_t number = parse_number<std::size_t>(result.frame).value();
        workload_.verify(number, result);
        finished_.resize(std::max(finished_.size(), number + 1));
        finished_[number] = now;
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
    if (++results_ == awaited_) arrived_.notify_one();
}

void PipelineTimer::wait_for(std::size_t results) {
    std::unique_lock lock(mutex_);
    awaited_ = results;
    if (!arrived_.wait_for(lock, std::chrono::minutes(1), [&] { return results_ >= results; })) {
        throw Error("results stopped coming");
    }
    if (failure_) std::rethrow_exception(failure_);
}

}  // namespace oresight::bench
