#pragma once

#include <future>
#include <thread>

#include "service/domain/frame.hpp"
#include "service/net/connection.hpp"
#include "tools/cli/exit.hpp"

namespace oresight::tools {

void send_frame(const Connection& connection, std::uint64_t id, Side side, const Payload& payload,
                bool asks_for_result);

/// Sends frames to a daemon, and prints their results as they come.
class FrameSender {
public:
    explicit FrameSender(const std::string& address);
    ~FrameSender();

    void send(std::uint64_t id, Side side, const Payload& payload) const {
        send_frame(connection_, id, side, payload, true);
    }
    /// Waits for the results. Throws `Error` where fewer than `pairs` come.
    Exit finish(std::uint64_t pairs);

private:
    struct Replies {
        std::uint64_t results = 0;
        bool has_faults = false;
    };
    Replies print_replies();

    Connection connection_;
    std::future<Replies> replies_;
};

/// Spaces out a loop's rounds. Lateness is made up, so the mean rate holds.
class Pacer {
public:
    /// At 0 it never waits.
    explicit Pacer(double rounds_a_second) : period_(rounds_a_second > 0 ? 1 / rounds_a_second : 0) {}
    void wait() { std::this_thread::sleep_until(started_ + period_ * rounds_++); }

private:
    Seconds period_;
    Clock::time_point started_ = Clock::now();
    double rounds_ = 0;
};

}  // namespace oresight::tools
