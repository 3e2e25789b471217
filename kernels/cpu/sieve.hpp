#pragma once

#include <array>

#include "kernels/colour_cube.hpp"

namespace oresight::cpu {

/// Covers a cube with eight boxes, on the top four bits of each channel. Real cubes are slanted clusters, so
/// these dismiss much that the one bounding box lets through, and still need no lookup in memory.
struct Sieve {
    explicit Sieve(const ColourCube& cube);

    /// For blue, green and red: a bit for each box that spans that level. A colour is covered where its three
    /// have a bit in common.
    alignas(16) std::array<std::array<std::uint8_t, 16>, 3> boxes_at{};
    /// It leaves at most half of the bounding box.
    bool is_worthwhile = false;
};

}  // namespace oresight::cpu
