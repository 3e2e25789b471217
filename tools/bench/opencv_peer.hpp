#pragma once

#include "tools/bench/workload.hpp"

namespace oresight::bench {

Measure make_opencv_peer(const SharedModel& model);

}  // namespace oresight::bench
