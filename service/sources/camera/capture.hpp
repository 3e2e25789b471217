#pragma once

#include "service/domain/frame.hpp"

namespace oresight {

/// A reading of a camera's own clock, which has no known start.
using CameraTime = Clock::duration;

/// The camera took that reading no later than `arrival`.
struct ClockReading {
    CameraTime time{};
    Clock::time_point arrival;
};

/// One frame from a camera, whole or not.
struct Capture {
    /// What its first packet says.
    struct Leader {
        std::uint64_t id = 0;
        CameraTime time{};
        /// Nothing where that is in doubt.
        std::optional<Clock::time_point> arrival;
    };

    /// Nothing where that packet was lost.
    std::optional<Leader> leader;
    /// Of its last packet.
    Clock::time_point arrival;
    Fetch fetch;
    /// What it holds in memory.
    std::size_t bytes = 0;

    void shed() {
        fetch = failing_with({FaultCode::overloaded, "frames come faster than they can be inspected"});
        bytes = 0;
    }
};

}  // namespace oresight
