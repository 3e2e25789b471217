#pragma once

#include "service/domain/alarms.hpp"

namespace oresight {

/// Where the parts of a run report trouble. It outlives them all.
struct Supervision {
    Alarms alarms;
};

}  // namespace oresight
