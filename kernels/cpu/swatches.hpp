#pragma once

#include <span>

#include "kernels/swatch.hpp"

namespace oresight::cpu {

/// Fills whole rows of swatches, from `first_row` on.
void take_swatches(const ImageView& frame, int step, int first_row, std::span<Swatch> swatches);

}  // namespace oresight::cpu
