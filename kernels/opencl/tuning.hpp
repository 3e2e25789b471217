#pragma once

#include <optional>

#include "kernels/opencl/api.hpp"
#include "kernels/opencl/devices.hpp"

namespace oresight::opencl {

/// A tile is at most this many runs of 16 pixels wide, and this many rows tall.
inline constexpr int run_pixels = 16;
inline constexpr int tile_runs = 128;
inline constexpr int max_tile_rows = 32;

/// How the kernel is built and launched on one device.
struct Tuning {
    Tuning(const cl::Device& device, bool reads_host_memory, std::optional<TunedFor> forced = {});

    /// Even, and a multiple of `step`.
    [[nodiscard]] int tile_rows(int frame_height, int step) const;
    [[nodiscard]] std::string definitions() const;

    TunedFor kind;
    bool reads_in_place;
    int compute_units;
    /// At most: `Programs` may have to build a kernel with less.
    std::size_t group_size;
};

}  // namespace oresight::opencl
