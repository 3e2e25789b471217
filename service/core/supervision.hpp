#pragma once

#include "service/core/alarms.hpp"
#include "service/core/progress.hpp"

namespace oresight {

/// Where the parts of a run report trouble. It outlives them all.
struct Supervision {
    Alarms alarms;
    Progress progress;
};

}  // namespace oresight
