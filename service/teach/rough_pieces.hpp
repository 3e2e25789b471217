#pragma once

#include "service/teach/plate.hpp"

namespace oresight::teach {

/// A plate's shades less the background's.
cv::Mat4f excess_over(const cv::Mat3b& picture, const Plate& plate);

/// Sets `clear` and `classes` of plates that have no labels, by what stands out from the background's noise.
/// What never moves is background. Nothing where no piece stands out.
std::optional<PieceSizes> mark_rough_pieces(std::span<Plate> plates, const cv::Mat3b& picture,
                                            bool may_be_one_a_frame);

/// `areas` has one for each piece on so many sheets.
PieceSizes sizes_of(std::vector<double> areas, std::size_t sheets);

}  // namespace oresight::teach
