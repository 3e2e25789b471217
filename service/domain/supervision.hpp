#pragma once

#include "service/base/progress.hpp"
#include "service/domain/alarms.hpp"

namespace oresight {

/// Where the parts of a run report trouble. It outlives them all.
struct Supervision {
    Alarms alarms;
    Progress progress;
};

}  // namespace oresight
