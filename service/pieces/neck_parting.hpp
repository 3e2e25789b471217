#pragma once

#include <optional>

#include "service/pieces/region.hpp"

namespace oresight {

/// Parts a region wherever it narrows to less than `neck` times its breadth on both sides. So a long piece
/// stays whole, and so does one with a bulge that is too small for a piece. Nothing where it is one piece.
std::optional<Parts> part_at_necks(const Region& region, double neck, std::uint32_t area_above);

}  // namespace oresight
