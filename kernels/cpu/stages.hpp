#pragma once

#include <vector>

#include "kernels/stage.hpp"

namespace oresight::cpu {

/// Fills `output` with tight rows.
void run_stage(const Stage& stage, const Raster& input, std::span<std::uint8_t> output);

/// What a filter or a resize makes of a frame. The pixels are in `storage`, which grows to hold them.
ImageView transformed(const Stage& stage, const ImageView& frame, std::vector<std::uint8_t>& storage);

/// Interpolates a whole mosaic into tight BGR rows.
ImageView demosaiced(const ImageView& mosaic, std::uint8_t* into);
/// Any frame as colour. `storage` is used only for a mosaic.
ImageView in_colour(const ImageView& frame, std::vector<std::uint8_t>& storage);

}  // namespace oresight::cpu
