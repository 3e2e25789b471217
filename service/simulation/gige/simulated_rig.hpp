#pragma once

#include <functional>
#include <memory>

#include "kernels/image.hpp"
#include "service/base/time.hpp"
#include "service/domain/names.hpp"

namespace oresight {

/// GigE Vision cameras on one trigger, as Aravis's fake camera with our own pixels, counters and clocks. They
/// run from construction until destruction, and one thread at a time uses this.
class SimulatedRig {
public:
    struct Settings {
        /// This machine's own, one for each camera.
        std::vector<std::string> addresses;
        Size size;
        double triggers_a_second = 10;
        /// They count from 1, and start once a camera does. 0 for no end.
        std::uint64_t triggers = 0;
        /// Fills tight BGR rows, on each camera's own thread.
        std::function<void(std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels)> draw;
        /// The last camera misses every Nth trigger, and does not count it; 0 for never.
        std::uint64_t misses_every = 0;
        /// From a trigger to the last camera's first packet.
        Clock::duration last_readout{};
        /// Whether their clocks can be read.
        bool has_clocks = true;
    };

    virtual ~SimulatedRig() = default;

    virtual void lose_packets(Side side, double share) = 0;
    /// It comes back with its features, its counter and its clock set anew.
    virtual void set_power(Side side, bool is_on) = 0;
    /// As a camera does that finds its PTP master.
    virtual void step_clock(Side side, Clock::duration by) = 0;
    /// The last that any camera has taken.
    [[nodiscard]] virtual std::uint64_t trigger() const = 0;
    /// Once a camera has started.
    [[nodiscard]] virtual Clock::time_point time_of(std::uint64_t trigger) const = 0;
};

/// Throws `Error` where an address cannot be used, or in a build without Aravis.
std::unique_ptr<SimulatedRig> start_rig(const SimulatedRig::Settings& settings);

}  // namespace oresight
