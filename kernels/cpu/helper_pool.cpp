#include "kernels/cpu/helper_pool.hpp"

#include <algorithm>
#include <chrono>
#include <latch>

namespace oresight::cpu {
namespace {

/// Waking a thread takes as long as a part, so one that will soon be needed stays awake. It yields, so that
/// it keeps no core from a thread of its own priority.
template <typename Condition>
bool comes_true_soon(Condition condition) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!condition()) {
        if (std::chrono::steady_clock::now() >= end) return false;
        std::this_thread::yield();
    }
    return true;
}

}  // namespace

struct HelperPool::Job {
    Job(int count, const std::function<void(int)>& function) : parts(count), work(function), done(count) {}

    const int parts;
    const std::function<void(int)>& work;  // alive while a part is unfinished
    std::atomic<int> next = 0;
    std::latch done;
};

HelperPool::HelperPool(int cores, const StartThread& start) : cores_(cores) {
    for (int helper = 1; helper < cores; ++helper) {
        threads_.push_back(start([this](const std::stop_token& stop) { help(stop); }));
    }
}

void HelperPool::share(int parts, const std::function<void(int)>& work) {
    ++busy_;
    if (parts == 1) {
        work(0);
        --busy_;
        return;
    }
    const auto job = std::make_shared<Job>(parts, work);
    {
        const std::scoped_lock lock(mutex_);
        jobs_.push_back(job);
        free_parts_ += parts;
    }
    if (needs_another()) wanted_.notify_one();
    while (do_next_part(*job)) continue;
    {
        const std::scoped_lock lock(mutex_);
        std::erase(jobs_, job);
    }
    if (!comes_true_soon([&] { return job->done.try_wait(); })) job->done.wait();
    --busy_;
}

bool HelperPool::do_next_part(Job& job) {
    const int part = job.next++;
    if (part >= job.parts) return false;
    --free_parts_;
    job.work(part);
    job.done.count_down();
    return true;
}

bool HelperPool::needs_another() const {
    return std::min(free_parts_ - 1, idle_cores()) > lingering_;
}

std::shared_ptr<HelperPool::Job> HelperPool::next_job(const std::stop_token& stop) {
    const auto is_wanted = [&] { return stop.stop_requested() || (free_parts_ > 0 && idle_cores() > 0); };
    std::unique_lock lock(mutex_, std::defer_lock);
    ++lingering_;
    const bool has_lock = comes_true_soon([&] { return is_wanted() && lock.try_lock(); });
    --lingering_;
    if (!has_lock) {
        lock.lock();
        wanted_.wait(lock, is_wanted);
    }
    const auto oldest = std::ranges::find_if(jobs_, [](const auto& job) { return job->next < job->parts; });
    return oldest == jobs_.end() ? nullptr : *oldest;
}

void HelperPool::help(const std::stop_token& stop) {
    // `condition_variable_any` would do this itself, but takes a second lock at every wake-up.
    const std::stop_callback wake(stop, [this] {
        const std::scoped_lock lock(mutex_);
        wanted_.notify_all();
    });
    while (!stop.stop_requested()) {
        const auto job = next_job(stop);
        if (!job) {
            std::this_thread::yield();
            continue;
        }
        ++busy_;
        // Helpers wake each other, two at a time, which keeps those system calls off the caller's path.
        if (needs_another()) {
            wanted_.notify_one();
            wanted_.notify_one();
        }
        while (idle_cores() >= 0 && do_next_part(*job)) continue;
        --busy_;
    }
}

}  // namespace oresight::cpu
