#include "kernels/cpu/crew.hpp"

#include <algorithm>
#include <latch>

namespace oresight::cpu {

struct Crew::Job {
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

Crew::Crew(int cores) : cores_(cores) {
    for (int helper = 1; helper < cores; ++helper) helpers_.emplace_back([this] { help(); });
}

Crew::~Crew() {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    wanted_.notify_all();
}

void Crew::share(int parts, const std::function<void(int)>& work) {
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

void Crew::help() {
    std::unique_lock lock(mutex_);
    while (true) {
        wanted_.wait(lock, [this] { return stopping_ || !invitations_.empty(); });
        if (stopping_) return;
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
