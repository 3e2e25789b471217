#pragma once

#include <functional>

#include "tools/bench/workload.hpp"

namespace oresight::bench {

/// The same job as a careful user of OpenCV would write it: a parallel lookup with a byte for each colour,
/// then erode, dilate and countNonZero, in buffers that are kept. It is the yardstick for `bench`.
std::function<Measurement(Side side, const ImageView& tight_bgr)> make_opencv_peer(const SharedModel& model);

}  // namespace oresight::bench
