#pragma once

#include <atomic>
#include <thread>

#include "service/base/right_of_way.hpp"
#include "service/base/stall_watch.hpp"
#include "service/domain/intake.hpp"
#include "service/sources/socket/reply_channel.hpp"

namespace oresight {

struct FrameRules {
    int cameras = 2;
    /// How long a sender may pause within a frame.
    Milliseconds stall_timeout{2000};
    /// How long it may pause between frames.
    std::chrono::seconds idle_timeout{};
    /// These two are optional, and outlive the connection.
    const StallWatch* stalls = nullptr;
    RightOfWay* right_of_way = nullptr;
};

/// One sender. Its thread blocks while the lane is full, which is the back-pressure.
class FrameConnection {
public:
    FrameConnection(std::shared_ptr<ReplyChannel> replies, const FrameRules& rules, Intake& intake);

    /// The destructor then waits only for the frames that have already arrived.
    void request_stop() { thread_.request_stop(); }
    [[nodiscard]] bool has_ended() const { return has_ended_; }
    [[nodiscard]] Clock::time_point last_active() const { return last_active_; }

private:
    std::atomic<Clock::time_point> last_active_ = Clock::now();
    std::atomic<bool> has_ended_ = false;
    std::jthread thread_;
};

}  // namespace oresight
