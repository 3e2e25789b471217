#pragma once

#include <opencv2/core.hpp>

#include "service/teach/feed.hpp"

namespace oresight::teach {

/// One camera's sheet while its background is being learnt. All plates of a camera have one size, in cells.
struct Plate {
    const ReadSheet* read = nullptr;
    /// Its swatches, under the light of teaching as far as that is known yet.
    cv::Mat4b swatches;
    /// 255 where it is taken to be background.
    cv::Mat1b clear;
    /// One more than the class of the cells that are surely a piece's, or 0.
    cv::Mat1b classes;
};

inline Swatch as_swatch(const cv::Vec4b& cell) {
    return {cell[0], cell[1], cell[2], cell[3]};
}

inline Swatch as_swatch(const cv::Vec3b& colour) {
    return {colour[0], colour[1], colour[2], 0};
}

/// In cells.
struct PieceSizes {
    /// Half of the pieces' cells are in pieces that are larger.
    double typical = 0;
    double smallest = 0;
    double pieces_a_sheet = 1;
    /// The frames show one stone each, but for the edges of its neighbours.
    bool is_one_a_frame = false;
};

}  // namespace oresight::teach
