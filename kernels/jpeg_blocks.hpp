#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/image.hpp"

namespace oresight {

/// All that a JPEG without subsampling says, but for its entropy coding. Frequencies go row by row.
struct JpegBlocks {
    static constexpr int side = 8;
    static constexpr std::size_t frequencies = 64;
    static constexpr std::size_t channels = 3;
    /// Y, Cb and Cr. The fourth only fills a vector.
    template <typename Number>
    using Channels = std::array<Number, 4>;
    using Block = std::array<Channels<std::int16_t>, frequencies>;

    Size size;
    std::array<Channels<float>, frequencies> steps{};
    /// Row by row.
    std::vector<Block> levels;
    /// How far it looks from its original, at the worst place. People begin to notice at about 1.
    float distance = 0;

    [[nodiscard]] Size grid() const { return {divide_up(size.width, side), divide_up(size.height, side)}; }
};

}  // namespace oresight
