#pragma once

#include <functional>

#include "kernels/host.hpp"
#include "service/base/progress.hpp"
#include "service/base/right_of_way.hpp"
#include "service/health/monitor.hpp"

namespace oresight {

/// Shows where a lane's threads are stuck. Any thread may call it.
struct LaneProgress {
    Progress reading;
    Progress inspecting;
};

struct LaneSettings {
    std::string name;
    Milliseconds pair_timeout{2000};
    /// From a frame's exposure until its stone is past the ejector, where that is known.
    std::optional<Milliseconds> time_limit;
    int workers = usable_cores();
    bool keeps_evidence = false;
    bool keeps_previews = false;
    /// These three are optional, and outlive the lane.
    health::Monitor* monitor = nullptr;
    LaneProgress* progress = nullptr;
    RightOfWay* right_of_way = nullptr;
    /// Optional. Called before each frame, it blocks while the sink has too many results in hand.
    std::function<void()> wait_for_sink;
};

}  // namespace oresight
