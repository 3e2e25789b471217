#pragma once

#include <thread>

#include "service/simulation/simulated_device.hpp"
#include "service/simulation/valve_log.hpp"

namespace oresight {

/// A remote I/O coupler, as a libmodbus server with a coil for each valve. It serves the newest connection,
/// and its watchdog closes all valves after a silence.
class SimulatedCoupler final : public SimulatedDevice {
public:
    /// Throws `Error` where it cannot listen.
    SimulatedCoupler(const Address& address, ValveLog& valves, Milliseconds watchdog = Milliseconds(500));

private:
    void serve(const std::stop_token& stop);
    void show(std::span<const std::uint8_t> coils, Clock::time_point time);

    ValveLog& valves_;
    const Milliseconds watchdog_;
    std::vector<std::uint8_t> shown_;
    FileDescriptor listener_;
    std::jthread thread_;
};

}  // namespace oresight
