#pragma once

#include <optional>

#include "kernels/opencl/api.hpp"
#include "kernels/opencl/devices.hpp"

namespace oresight::opencl {

inline constexpr int run_pixels = 16;
inline constexpr int max_tile_rows = 32;

/// How the kernel comes by a frame's pixels. Smoothed ones may be a mosaic's too.
enum class Pixels { stored, interpolated, smoothed };

/// What a model and a frame ask of the inspection's kernel. Each is a program of its own.
struct Variant {
    unsigned table_bits = 1;
    bool lists_cells = false;
    Pixels pixels = Pixels::stored;

    /// A tile's width. Class planes take local memory, of which a device need have only 32 KB.
    [[nodiscard]] int tile_runs() const { return 128 / static_cast<int>(table_bits); }
    friend auto operator<=>(Variant, Variant) = default;
};

/// How the kernel is built and launched on one device.
struct Tuning {
    Tuning(const cl::Device& device, bool reads_host_memory, std::optional<TunedFor> forced = {});

    /// For a launch of so many rows in all. It is even, and a multiple of `step`.
    [[nodiscard]] int tile_rows(int rows, int step) const;
    [[nodiscard]] std::string definitions(Variant variant) const;

    TunedFor kind;
    bool reads_in_place;
    int compute_units;
    /// At most: `Programs` may have to build a kernel with less.
    std::size_t group_size;
};

}  // namespace oresight::opencl
