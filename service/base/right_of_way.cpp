#include "service/base/right_of_way.hpp"

#include <algorithm>
#include <ctime>
#include <future>

#include "service/base/priority.hpp"

namespace oresight {
namespace {

/// The wait for a core adds little to a longer one, which would hold up a PLC's request.
constexpr Milliseconds longest_step(2);
/// All cores run up this much in 6 ms.
constexpr Milliseconds borne_debt(3);
/// An overload is forgotten so soon after its end.
constexpr Milliseconds deepest_debt(100);

Clock::duration processor_time_of_thread() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

// Verdicts must never stand above the valves, so the system has to allow that much.
RightOfWay::RightOfWay(int cores)
    : cores_(cores), is_allowed_(std::async(std::launch::async, keep_time_closely, Urgency::valves).get()) {}

bool RightOfWay::grants_after(Clock::duration step, LongSteps& own, Clock::time_point now) {
    const Clock::duration cost = step * 3 / (2 * cores_);
    const auto after = [&](Clock::time_point paid) {
        return std::min(std::max(paid, now - step) + cost, now + deepest_debt);
    };
    Clock::time_point paid = paid_at_;
    while (!paid_at_.compare_exchange_weak(paid, after(paid))) continue;
    (own.recent <<= 1)[0] = step > longest_step;
    return own.recent.count() < 2 && after(paid) - now <= borne_debt;
}

RightOfWay::Claim::Claim(RightOfWay* rule)
    : rule_(rule != nullptr && rule->is_allowed_ ? rule : nullptr),
      usual_policy_(sched_getscheduler(0)),
      used_(processor_time_of_thread()) {
    sched_getparam(0, &usual_priority_);
}

void RightOfWay::Claim::renew() {
    if (rule_ == nullptr) return;
    const Clock::duration before = std::exchange(used_, processor_time_of_thread());
    set_granted(rule_->grants_after(used_ - before, long_steps_, Clock::now()));
}

void RightOfWay::Claim::set_granted(bool is_granted) {
    if (std::exchange(is_granted_, is_granted) == is_granted) return;
    const sched_param priority = is_granted ? raised(usual_priority_, Urgency::verdicts) : usual_priority_;
    // The threads that it starts are held to no rule, and so must not become real-time through it.
    const int for_children = usual_priority_.sched_priority == 0 ? SCHED_RESET_ON_FORK : 0;
    sched_setscheduler(0, (is_granted ? SCHED_FIFO : usual_policy_) | for_children, &priority);
}

}  // namespace oresight
