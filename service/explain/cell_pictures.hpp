#pragma once

#include <opencv2/core.hpp>

#include "kernels/cells.hpp"

namespace oresight {

/// A pixel for each cell, which is 255 where that is listed.
cv::Mat1b picture_of(const Rows<Run>& solid, int columns);
cv::Mat1b picture_of(const Rows<CellCount>& counts, int columns);

}  // namespace oresight
