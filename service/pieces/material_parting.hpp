#pragma once

#include <optional>

#include "service/pieces/lit_rows.hpp"
#include "service/pieces/region.hpp"

namespace oresight {

/// What a region's cells look like, on its mask.
struct Surface {
    cv::Mat4b shades;
    /// As `CellTables` gives them.
    cv::Mat1b materials;
    /// Those of which there is enough for a piece.
    std::vector<std::uint8_t> ample;
};

/// Nothing unless it has two such materials.
std::optional<Surface> mixed_surface(const Region& region, const LitRows& rows, const CellTables& tables,
                                     std::uint32_t area_above);

/// Parts a region between materials that are each large enough for a piece, and leaves out shadows. Two stay
/// one piece where they meet along much of the smaller one's outline, as a vein or a crust does, or where
/// they look much alike and leave no dent in it. Nothing where it stays as it is.
std::optional<Parts> part_by_material(const Region& region, const Surface& surface,
                                      const Outlining& outlining, std::uint32_t area_above);

}  // namespace oresight
