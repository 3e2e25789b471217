#pragma once

#include <condition_variable>
#include <thread>

#include "service/domain/alarms.hpp"
#include "service/domain/intake.hpp"
#include "service/pipeline/frame_store.hpp"
#include "service/pipeline/job_queue.hpp"
#include "service/pipeline/judging_queue.hpp"
#include "service/pipeline/pairing.hpp"
#include "service/pipeline/skip_watch.hpp"
#include "service/pipeline/stream_judge.hpp"
#include "service/pipeline/strip_order.hpp"

namespace oresight {

/// What it means where a recipe states another size than that of the frames that are coming in.
enum class NewFrameSize { announced, mistaken };

/// One chute's pipeline. It owns the threads, the lock and the clock, and leaves each decision to a part that
/// has none. Its workers and buffers are its own, so no other lane can hold it up. Any thread may call it.
class Lane final : public PairingIntake {
public:
    /// Gets the finished pairs in order, while the lane stands still. A late partner has no result.
    using Sink = std::function<void(Pair&, std::optional<Result>)>;

    struct Losses {
        std::uint64_t late_partners = 0;
        std::uint64_t skipped_triggers = 0;
    };

    Lane(LaneSettings settings, SharedRecipe recipe, Engine& engine, Alarms& alarms, Sink sink);
    ~Lane() override { finish(); }
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

    /// Finishes the pairs in hand, and takes no more. The sources must have stopped.
    void finish();

    Reservation admit(Side side, std::size_t bytes, Each<Side, bool> held_up) override;
    HostMemory allocate(std::size_t bytes) override { return store_.allocate(bytes); }
    void submit(Frame frame) override;
    Pause pause_timeouts() override { return pause({true, true}); }
    void expect(const Frame& unfinished) override;
    [[nodiscard]] std::size_t backlog() const override { return backlog_; }

    /// For the pairs that start from now on. Throws `Error` for a recipe that this lane's cameras cannot
    /// serve.
    void change_recipe(SharedRecipe recipe, NewFrameSize new_size);
    [[nodiscard]] Losses losses() const;
    /// Of the last frame that could be inspected.
    [[nodiscard]] std::optional<Size> frame_size() const;

private:
    void work(const std::stop_token& stop);
    std::optional<Job> next_job(const std::stop_token& stop, RightOfWay::Claim& claim);
    /// It keeps the lock for its caller.
    std::unique_lock<std::mutex> note_finding(Job& job, Finding finding, std::optional<Clock::duration> cost);
    void shed(Job& job);
    Pause pause(Each<Side, bool> sides);
    void keep_time(const std::stop_token& stop);

    // These need `mutex_`.
    std::shared_ptr<Treatment> treatment_for(const Frame& first, Clock::time_point now);
    [[nodiscard]] Clock::time_point next_release() const;
    void hand_on_finished(Clock::time_point now = Clock::now());
    /// Lets go of the lock during each.
    void do_tasks(std::unique_lock<std::mutex>& lock, RightOfWay::Claim& claim);
    void hand_on(Judged& judged);

    const LaneSettings settings_;
    Engine& engine_;
    const Sink sink_;
    FrameStore store_;
    /// Only the worker that has a stream's task uses it.
    StreamJudge streams_;
    std::atomic<std::size_t> backlog_ = 0;
    Each<Side, std::atomic<int>> pauses_{};

    mutable std::mutex mutex_;
    std::condition_variable has_jobs_;
    std::condition_variable_any holds_pair_;
    SharedRecipe recipe_;
    JobQueue jobs_;
    Pairing pairing_;
    StripOrder strip_order_;
    JudgingQueue judging_;
    SkipWatch skips_;
    Clock::time_point next_preview_;
    int previews_left_ = 0;
    std::optional<Size> frame_size_;  // of the last frame, while frames are being inspected without a fault
    std::optional<Size> last_size_;

    std::vector<std::jthread> workers_;
    std::jthread timer_;
};

}  // namespace oresight
