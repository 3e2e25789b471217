#pragma once

#include <opencv2/core.hpp>

#include "service/pieces/region.hpp"

namespace oresight {

inline cv::Rect box_of(const Piece& piece) {
    return {piece.left, piece.top, piece.width, piece.height};
}

/// A pixel for each cell, which is 255 where that is listed.
cv::Mat1b picture_of(const Rows<Run>& solid, int columns);
cv::Mat1b picture_of(const Rows<CellCount>& counts, int columns);

/// Sets the region's cells in such a picture.
void paint(cv::Mat1b& picture, const Region& region, std::uint8_t value);

}  // namespace oresight
