#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace oresight::cpu {

/// Helper threads that lend idle cores to whoever is inspecting a frame, the oldest first. Any thread may
/// call it.
class HelperPool {
public:
    using ThreadBody = std::function<void(std::stop_token)>;
    using StartThread = std::function<std::jthread(ThreadBody)>;

    /// Starts a helper for each core but one. Where `start` throws, those that already run are stopped.
    explicit HelperPool(int cores, const StartThread& start = start_thread);

    [[nodiscard]] int cores() const { return cores_; }

    /// Calls `work` for every part from 0 to `parts - 1`. The caller works too, so it never waits for a
    /// helper to wake. `work` must not throw.
    void share(int parts, const std::function<void(int)>& work);

private:
    struct Job;
    static std::jthread start_thread(ThreadBody body) { return std::jthread(std::move(body)); }
    void help(const std::stop_token& stop);
    /// Waits until a helper is wanted. Null where others were faster, or at a stop.
    std::shared_ptr<Job> next_job(const std::stop_token& stop);
    [[nodiscard]] int idle_cores() const { return cores_ - busy_.load(std::memory_order_relaxed); }
    bool do_next_part(Job& job);
    /// Whether the helpers that are awake are too few.
    [[nodiscard]] bool needs_another() const;

    const int cores_;
    std::atomic<int> busy_ = 0;
    std::atomic<int> lingering_ = 0;
    std::atomic<int> free_parts_ = 0;
    std::mutex mutex_;
    std::condition_variable wanted_;
    std::vector<std::shared_ptr<Job>> jobs_;  // the oldest first
    std::vector<std::jthread> threads_;       // last, so that they end before what they use
};

}  // namespace oresight::cpu
