#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace oresight::cpu {

/// Helper threads that lend idle cores to whoever is inspecting a frame. Any thread may call it.
class Crew {
public:
    explicit Crew(int cores);
    ~Crew();

    [[nodiscard]] int idle_cores() const { return cores_ - busy_.load(std::memory_order_relaxed); }

    /// Calls `work` for every part from 0 to `parts - 1`. The caller works too, so it never waits for a
    /// helper to wake. `work` must not throw.
    void share(int parts, const std::function<void(int)>& work);

private:
    struct Job;
    void help();

    const int cores_;
    std::atomic<int> busy_ = 0;
    std::mutex mutex_;
    std::condition_variable wanted_;
    std::vector<std::shared_ptr<Job>> invitations_;  // one entry for each helper that a job can use
    bool stopping_ = false;
    std::vector<std::jthread> helpers_;
};

}  // namespace oresight::cpu
