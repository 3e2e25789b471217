#pragma once

#include <memory>

#include "service/eject/nozzle_settings.hpp"
#include "service/eject/plan.hpp"

namespace oresight::eject {

/// A driver that has not answered by then is lost.
inline constexpr Milliseconds driver_patience(250);
/// The longest pause between two messages, so that a watchdog in the device can be short.
inline constexpr Milliseconds keep_alive_period(25);

/// The link to a bank's valves. One thread at a time uses it. Each call waits for the device's answer, and
/// throws `Error` where the link is lost, after which only `connect` may follow.
class ValveDriver {
public:
    /// It wants a pulse at least `ahead` before that opens, and takes those of the next `batch` with it.
    struct Pace {
        Clock::duration ahead;
        Clock::duration batch;
    };

    virtual ~ValveDriver() = default;

    /// Leaves all valves closed.
    virtual void connect() = 0;
    /// Also forgets the pulses that are still to come.
    virtual void close_all() = 0;
    /// Returns when the device got them, as well as can be told.
    virtual Clock::time_point fire(std::span<const Pulse> pulses) = 0;

    [[nodiscard]] virtual Pace pace() const = 0;
    /// When `fire` is due, even with no pulses.
    [[nodiscard]] virtual Clock::time_point next_call() const = 0;
    /// Messages that had to be sent again.
    [[nodiscard]] virtual std::uint64_t resends() const { return 0; }
};

/// It is not yet connected. From its first `connect` on, no other on this machine can have the same bank.
std::unique_ptr<ValveDriver> make_driver(const DriverSettings& settings, int nozzles);

/// As in "the coupler at 10.0.0.5:502".
std::string describe(const DriverSettings& settings);

}  // namespace oresight::eject
