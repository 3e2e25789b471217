#pragma once

#include "tools/bench/workload.hpp"

/// Other ways to do the same job, for frames of one size.
namespace oresight::bench {

/// A bit for each colour, 64 lanes, rows that slide, and parallel strips. It needs frames of at least
/// 512x512.
Measure make_halide_peer(const Model& model, Size size, bool is_parallel = true);

/// A byte for each colour, a work-group for each row, and blocking copies, on the best device.
Measure make_plain_opencl_peer(const Model& model, Size size);

/// 255 where that side's mask, if any, keeps a pixel.
std::vector<std::uint8_t> mask_bytes(const Model& model, Side side, Size size);

}  // namespace oresight::bench
