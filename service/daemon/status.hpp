#pragma once

#include <list>

#include "service/daemon/live_lane.hpp"

namespace oresight {

struct DaemonView {
    /// Empty while the daemon stops.
    const std::list<LiveLane>& lanes;
    const Engine& engine;
    const Recorder& recorder;
    const Alarms& alarms;
    Clock::time_point started;
};

/// The reply to `STATUS`.
std::string to_json(const DaemonView& daemon);
std::string to_summary(const DaemonView& daemon);

}  // namespace oresight
