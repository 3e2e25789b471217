#pragma once

#include <atomic>
#include <thread>

#include "service/capture/frame_header.hpp"
#include "service/capture/reply_channel.hpp"
#include "service/core/intake.hpp"

namespace oresight {

struct FrameRules {
    int cameras = 2;
    /// How long a sender may pause within a frame.
    Milliseconds stall_timeout{2000};
    /// How long it may pause between frames.
    std::chrono::seconds idle_timeout{};
};

/// One sender. Its thread blocks while the lane is full, which is the back-pressure.
class FrameConnection {
public:
    FrameConnection(FileDescriptor socket, const FrameRules& rules, Intake& intake);

    /// The destructor then waits only for the frames that have already arrived.
    void request_stop() { thread_.request_stop(); }
    [[nodiscard]] bool has_ended() const { return has_ended_; }
    [[nodiscard]] Clock::time_point last_active() const { return last_active_; }

private:
    void serve();
    /// False where the stream cannot go on.
    bool take_frame(const FrameHeader& header);
    void discard(std::size_t bytes);
    void drain();

    /// Less than asked for where the sender closes or pauses for longer than `patience`.
    std::size_t receive(std::span<std::uint8_t> into, Clock::duration patience);
    /// False after `patience`. Without `for_input`, any ring of the doorbell ends it.
    bool wait(bool for_input, Clock::duration patience);

    const FrameRules rules_;
    Intake& intake_;
    const std::shared_ptr<ReplyChannel> replies_;
    Each<Side, bool> sides_carried_{};
    std::stop_token stop_;
    std::optional<Clock::time_point> stop_deadline_;
    bool is_cut_off_ = false;
    std::atomic<Clock::time_point> last_active_ = Clock::now();
    std::atomic<bool> has_ended_ = false;
    std::jthread thread_;
};

}  // namespace oresight
