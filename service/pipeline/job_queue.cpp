#include "service/pipeline/job_queue.hpp"

namespace oresight {
namespace {

using Fate = Treatment::Fate;

constexpr std::chrono::seconds overload_lasts(1);

}  // namespace

void JobQueue::push(Job job) {
    (job.half->frame.can_wait() ? stale_ : live_).push_back(std::move(job));
}

Job JobQueue::pop(Clock::time_point now) {
    auto& queue = live_.empty() ? stale_ : live_;
    Job job = std::move(queue.front());
    queue.pop_front();
    if (live_.empty()) full_since_.reset();

    Fate& fate = job.half->treatment->fate;
    if (fate == Fate::shed || is_too_old(*job.half, now)) {
        shed(job, now);
    } else {
        fate = Fate::inspected;
    }
    return job;
}

bool JobQueue::is_too_old(const Half& half, Clock::time_point now) const {
    // A late verdict is still worth having where it keeps no newer pair waiting for long.
    if (!time_limit_ || live_.size() < both_sides.size()) return false;
    const Clock::duration limit = *time_limit_;
    const Clock::duration cost = costs_.median();
    if (cost * std::ssize(live_) / workers_ < limit / 8) return false;
    // Shedding only the hopeless would leave every verdict with no time to be acted on.
    const bool wants_margin = now < overloaded_until_ && half.treatment->fate == Fate::open;
    return now - half.frame.exposure + cost > (wants_margin ? limit / 2 : limit);
}

void JobQueue::shed(Job& job, Clock::time_point now) {
    job.is_shed = true;
    job.half->treatment->fate = Fate::shed;
    overloaded_until_ = now + overload_lasts;
}

void JobQueue::note_cost(Clock::duration cost) {
    costs_.add(cost);
}

std::optional<Job> JobQueue::make_room(Side side, Clock::time_point now) {
    if (!full_since_) full_since_ = now;
    if (!time_limit_ || now - *full_since_ < Clock::duration(*time_limit_) / 4) return std::nullopt;
    const auto oldest = std::ranges::find_if(live_, [side](const Job& job) {
        return job.half->frame.side == side && job.half->treatment->fate != Fate::inspected;
    });
    if (oldest == live_.end()) return std::nullopt;
    Job job = std::move(*oldest);
    live_.erase(oldest);
    shed(job, now);
    return job;
}

}  // namespace oresight
