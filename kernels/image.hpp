#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/colour_cube.hpp"

namespace oresight {

inline constexpr int max_frame_side = 16384;
inline constexpr int bytes_per_pixel = 3;

template <typename Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
    return (value + divisor - 1) / divisor;
}

template <typename Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
    return divide_up(value, multiple) * multiple;
}

struct Size {
    int width = 0;
    int height = 0;

    [[nodiscard]] constexpr std::size_t pixels() const {
        return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
    }
    friend bool operator==(Size, Size) = default;
};

enum class ChannelOrder { bgr, rgb };

/// Borrowed 8-bit colour pixels. A negative stride describes rows that are stored bottom-up.
struct ImageView {
    const std::uint8_t* top_row = nullptr;
    std::ptrdiff_t stride = 0;
    Size size;
    ChannelOrder order = ChannelOrder::bgr;

    [[nodiscard]] const std::uint8_t* row(int y) const { return top_row + y * stride; }
    [[nodiscard]] Colour colour_at(int x, int y) const {
        const std::uint8_t* pixel = row(y) + std::ptrdiff_t{x} * bytes_per_pixel;
        const Colour stored{pixel[0], pixel[1], pixel[2]};
        return order == ChannelOrder::bgr ? stored : stored.with_red_and_blue_swapped();
    }
    [[nodiscard]] std::size_t row_bytes() const {
        return static_cast<std::size_t>(size.width) * bytes_per_pixel;
    }
    [[nodiscard]] ImageView upside_down() const { return {row(size.height - 1), -stride, size, order}; }
    /// Other pixels in tight rows, with the same order of rows and of channels.
    [[nodiscard]] ImageView laid_out_alike(const std::uint8_t* start, Size other_size) const {
        const ImageView top_down{start, std::ptrdiff_t{other_size.width} * bytes_per_pixel, other_size,
                                 order};
        return stride < 0 ? top_down.upside_down() : top_down;
    }
    /// From the first pixel in memory to the last, with the padding between rows.
    [[nodiscard]] std::span<const std::uint8_t> bytes() const {
        const std::uint8_t* bottom_row = row(size.height - 1);
        if (stride < 0) return {bottom_row, top_row + row_bytes()};
        return {top_row, bottom_row + row_bytes()};
    }
};

}  // namespace oresight
