#include "kernels/cpu/helper_pool.hpp"

#include <algorithm>
#include <latch>

namespace oresight::cpu {

struct HelperPool::Job {
    Job(int count, const std::function<void(int)>& function) : parts(count), work(function), done(count) {}

    bool do_next_part() {
        const int part = next++;
        if (part >= parts) return false;
        work(part);
        done.count_down();
        return true;
    }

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
    const auto job = std::make_shared<Job>(parts, work);
    ++busy_;
    const int helpers = std::min(parts - 1, idle_cores());
    if (helpers > 0) {
        {
            const std::scoped_lock lock(mutex_);
            invitations_.insert(invitations_.end(), static_cast<std::size_t>(helpers), job);
        }
        wanted_.notify_one();
    }
    while (job->do_next_part()) continue;
    --busy_;
    if (helpers > 0) {
        const std::scoped_lock lock(mutex_);
        std::erase(invitations_, job);
    }
    job->done.wait();
}

void HelperPool::help(const std::stop_token& stop) {
    // `condition_variable_any` would do this itself, but takes a second lock at every wake-up.
    const std::stop_callback wake(stop, [this] {
        const std::scoped_lock lock(mutex_);
        wanted_.notify_all();
    });
    std::unique_lock lock(mutex_);
    while (true) {
        wanted_.wait(lock, [&] { return stop.stop_requested() || !invitations_.empty(); });
        if (stop.stop_requested()) return;
        const auto job = std::move(invitations_.back());
        invitations_.pop_back();
        const bool more_wanted = !invitations_.empty();
        lock.unlock();

        // Helpers wake each other, two at a time, which keeps those system calls off the caller's path.
        if (more_wanted) {
            wanted_.notify_one();
            wanted_.notify_one();
        }
        ++busy_;
        while (idle_cores() >= 0 && job->do_next_part()) continue;
        --busy_;
        lock.lock();
    }
}

}  // namespace oresight::cpu
