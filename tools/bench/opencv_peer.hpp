#pragma once

#include "tools/bench/workload.hpp"

namespace oresight::bench {

/// The same job as a careful user of OpenCV would write it: a parallel lookup with a byte for each colour,
/// then erode, dilate and countNonZero, in buffers that are kept. It is the yardstick for `bench`.
Measure make_opencv_peer(const SharedModel& model);

}  // namespace oresight::bench
