#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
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

/// Where red lies among a Bayer sensor's first 2x2 pixels. Blue is diagonally across.
struct BayerPattern {
    int red_x = 0;
    int red_y = 0;
};

/// Borrowed 8-bit colour pixels. A negative stride describes rows that are stored bottom-up.
struct ImageView {
    const std::uint8_t* top_row = nullptr;
    std::ptrdiff_t stride = 0;
    Size size;
    ChannelOrder order = ChannelOrder::bgr;
    /// Where it is set, a pixel is one byte of a mosaic of at least 3x3, and `order` is BGR.
    std::optional<BayerPattern> bayer;

    [[nodiscard]] int channels() const { return bayer ? 1 : bytes_per_pixel; }
    [[nodiscard]] const std::uint8_t* row(int y) const { return top_row + y * stride; }
    [[nodiscard]] Colour colour_at(int x, int y) const {
        if (bayer) return interpolated_at(x, y);
        const std::uint8_t* pixel = row(y) + std::ptrdiff_t{x} * bytes_per_pixel;
        const Colour stored{pixel[0], pixel[1], pixel[2]};
        return order == ChannelOrder::bgr ? stored : stored.with_red_and_blue_swapped();
    }
    [[nodiscard]] std::size_t row_bytes() const {
        return static_cast<std::size_t>(size.width) * static_cast<std::size_t>(channels());
    }
    [[nodiscard]] ImageView upside_down() const {
        return {row(size.height - 1), -stride, size, order, bayer};
    }
    /// Colour pixels in tight rows, with the same order of rows and of channels.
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

private:
    /// Bilinear. The outermost pixels repeat their inner neighbours.
    [[nodiscard]] Colour interpolated_at(int x, int y) const {
        x = std::clamp(x, 1, size.width - 2);
        y = std::clamp(y, 1, size.height - 2);
        const std::uint8_t* centre = row(y) + x;
        const int across = centre[-1] + centre[1];
        const int down = centre[-stride] + centre[stride];
        const int diagonal =
            centre[-stride - 1] + centre[-stride + 1] + centre[stride - 1] + centre[stride + 1];
        const bool is_red_row = y % 2 == bayer->red_y;
        const bool is_green = (x % 2 == bayer->red_x) != is_red_row;
        const auto level = [](int value) { return static_cast<std::uint8_t>(value); };
        const Colour on_blue_row =
            is_green ? Colour{level((across + 1) / 2), *centre, level((down + 1) / 2)}
                     : Colour{*centre, level((across + down + 2) / 4), level((diagonal + 2) / 4)};
        return is_red_row ? on_blue_row.with_red_and_blue_swapped() : on_blue_row;
    }
};

}  // namespace oresight
