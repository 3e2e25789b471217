#pragma once

#include <optional>
#include <thread>

#include "service/eject/valves/board_protocol.hpp"
#include "service/simulation/simulated_device.hpp"
#include "service/simulation/valve_log.hpp"

namespace oresight {

/// What a valve board must do with each request. It has no clock and no threads.
class BoardFirmware {
public:
    /// Its own clock is fast by the share `drift`.
    BoardFirmware(ValveLog& valves, double drift) : valves_(valves), drift_(drift) {}

    /// Nothing for what is no request, or an old one.
    std::optional<eject::board::Reply> answer(Bytes datagram, Clock::time_point now);
    /// Call it often, for the watchdog.
    void tick(Clock::time_point now);

private:
    [[nodiscard]] eject::board::Time reading_at(Clock::time_point time) const;
    void open(const eject::board::Pulse& pulse, Clock::time_point now);

    ValveLog& valves_;
    const double drift_;
    /// Of the session in hand.
    std::optional<eject::board::Reply> last_reply_;
    Clock::time_point last_heard_;
};

/// A valve board on a UDP port.
class SimulatedBoard final : public SimulatedDevice {
public:
    struct Flaws {
        double drift = 0;
        /// Of requests and replies together; 0 for none.
        std::uint64_t loses_every = 0;
    };

    /// Throws `Error` where it cannot listen.
    SimulatedBoard(const Address& address, ValveLog& valves, Flaws flaws);

private:
    void serve(const std::stop_token& stop);

    BoardFirmware firmware_;
    const std::uint64_t loses_every_;
    FileDescriptor socket_;
    std::jthread thread_;
};

}  // namespace oresight
