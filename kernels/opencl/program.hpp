#pragma once

#include <filesystem>

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

/// A tile is at most this many runs of 16 pixels wide, and this many rows tall.
inline constexpr int run_pixels = 16;
inline constexpr int tile_runs = 128;
inline constexpr int max_tile_rows = 32;

/// The inspection kernels, built for the context's device. A cache that is missing, damaged or read-only
/// costs only time; an empty path means no cache.
cl::Program build_program(const cl::Context& context, const std::filesystem::path& cache);

}  // namespace oresight::opencl
