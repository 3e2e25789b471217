#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "kernels/host.hpp"
#include "service/base/budget.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/base/queue.hpp"
#include "service/domain/intake.hpp"
#include "service/domain/supervision.hpp"
#include "service/health/monitor.hpp"
#include "service/pipeline/pairing.hpp"
#include "service/pipeline/trigger_watch.hpp"

namespace oresight {

/// What it means where a recipe states another size than that of the frames that are coming in.
enum class NewFrameSize { announced, mistaken };

struct LaneSettings {
    std::string name;
    Milliseconds pair_timeout{2000};
    int workers = usable_cores();
    bool keeps_evidence = false;
    bool keeps_previews = false;
    /// Optional, and outlives the lane.
    health::Monitor* monitor = nullptr;
};

/// One chute's pipeline: inspects each frame as it arrives, and hands on finished pairs in order. It has
/// its own workers and buffers, so that no other lane can hold it up. Any thread may call it.
class Lane final : public Intake {
public:
    /// Called by one thread at a time. While it runs the lane stands still. A partner that came too late has
    /// receipts to settle, but no result.
    using Sink = std::function<void(Pair&, std::optional<Result>)>;

    struct Losses {
        std::uint64_t late_partners = 0;
        std::uint64_t skipped_triggers = 0;
    };

    Lane(LaneSettings settings, SharedRecipe recipe, Engine& engine, Supervision& supervision, Sink sink);
    ~Lane() override { finish(); }
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

    /// Finishes the pairs in hand, and takes no more. The sources must have stopped.
    void finish();

    void submit(Frame frame) override;
    Reservation admit(Side side, std::size_t bytes, Each<Side, bool> held_up) override;
    HostMemory allocate(std::size_t bytes) override;
    Pause pause_timeouts() override { return pause({true, true}); }
    void expect(const Frame& unfinished) override;
    [[nodiscard]] std::size_t backlog() const override { return backlog_; }

    /// For the pairs that start from now on. Throws `Error` for a recipe that this lane's cameras cannot
    /// serve.
    void change_recipe(SharedRecipe recipe, NewFrameSize new_size);
    [[nodiscard]] Losses losses() const { return {late_partners_, triggers_.skipped()}; }

private:
    struct Job {
        std::shared_ptr<Pair> pair;
        Frame frame;
    };

    void begin(Pair& pair);
    void work();
    std::pair<Finding, Picture> inspect(const Job& job, Engine::Worker& seat);
    void show_monitor(const Job& job, const ImageView& frame, Measurement measured) const;

    Pause pause(Each<Side, bool> sides);
    std::optional<Clock::time_point> stalled_since(Clock::time_point now);
    void tick();
    void hand_on_finished();

    const LaneSettings settings_;
    Engine& engine_;
    Progress& progress_;
    const Sink sink_;
    BufferPool pool_;
    std::atomic<int> pool_generation_ = 0;
    const Each<Side, Budget> admitted_;
    const Each<Side, Budget> evidence_;
    const Each<Side, Budget> previews_;
    const Budget huge_frames_;
    Queue<Job> jobs_;
    std::atomic<std::size_t> backlog_ = 0;
    Each<Side, std::atomic<int>> pauses_{};

    mutable std::mutex mutex_;
    SharedRecipe recipe_;
    Pairing pairing_;
    TriggerWatch triggers_;
    std::atomic<std::uint64_t> late_partners_ = 0;
    Clock::time_point next_preview_;
    std::optional<Size> frame_size_;  // of the last frame, while frames are being inspected without a fault
    Clock::time_point last_tick_;
    Clock::time_point stall_start_;
    Clock::time_point caught_up_at_;

    std::vector<std::jthread> workers_;
    std::jthread timer_;
};

}  // namespace oresight
