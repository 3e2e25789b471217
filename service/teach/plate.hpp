#pragma once

#include <functional>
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

struct PlateCell {
    const Plate* plate = nullptr;
    cv::Point place;

    [[nodiscard]] Swatch swatch() const { return as_swatch(plate->swatches(place)); }
    [[nodiscard]] Swatch in(const cv::Mat3b& picture) const {
        return as_swatch(picture(place.y % picture.rows, place.x));
    }
};

/// About `wanted` of the cells that `mask_of` gives for each plate, at random.
template <typename MaskOf>
std::vector<PlateCell> some_cells(std::span<const Plate> plates, std::size_t wanted, MaskOf mask_of) {
    double all = 0;
    for (const Plate& plate : plates) all += cv::countNonZero(std::invoke(mask_of, plate));
    cv::RNG random;
    std::vector<PlateCell> cells;
    for (const Plate& plate : plates) {
        std::vector<cv::Point> places;
        cv::findNonZero(std::invoke(mask_of, plate), places);
        for (const cv::Point place : places) {
            if (random.uniform(0.0, all) < static_cast<double>(wanted)) cells.push_back({&plate, place});
        }
    }
    return cells;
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
