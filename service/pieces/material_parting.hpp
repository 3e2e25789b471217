#pragma once

#include <optional>

#include "service/pieces/region.hpp"

namespace oresight {

/// Parts a region where two materials that are each large enough for a piece meet along less than `contact`
/// of the smaller one's outline. So a vein or a crust stays with its piece. `materials` lies on the region's
/// mask, and has 0 where a cell is of none. Nothing where it is one piece.
std::optional<Parts> part_by_material(const Region& region, const cv::Mat1b& materials, double contact,
                                      std::uint32_t area_above);

}  // namespace oresight
