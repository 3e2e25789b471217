#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/image.hpp"

namespace oresight {

/// Where a frame's rows find their bits in `Mask::words()`. Pixel x is bit x % 64 of word x / 64.
struct MaskLayout {
    std::size_t first_word = 0;
    std::size_t words_per_row = 0;
    int row_shift = 0;
    /// A mask's pixel is 1 << this many of the frame's wide. Its bits are widened already.
    int column_shift = 0;

    [[nodiscard]] std::size_t row(int y) const {
        return first_word + static_cast<std::size_t>(y >> row_shift) * words_per_row;
    }
};

/// The pixels that count. A mask fits frames of its own size, and frames whose presence grid has its size. A
/// single row fits frames of its width.
class Mask {
public:
    /// `kept` has a byte for each pixel, row by row, and zero hides it.
    Mask(Size size, std::span<const std::uint8_t> kept, int step);

    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] bool keeps(int x, int y) const;
    [[nodiscard]] std::optional<MaskLayout> layout_for(Size frame) const;
    [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
    /// The picture alone: a bit for each pixel, with each row padded to whole words.
    [[nodiscard]] std::span<const std::uint64_t> own_rows() const {
        return words().first(as_pixels_.row(size_.height));
    }

private:
    MaskLayout append_rows(std::span<const std::uint8_t> kept, int scale);

    Size size_;
    int step_;
    std::vector<std::uint64_t> words_;
    MaskLayout as_pixels_;
    std::optional<MaskLayout> as_cells_;
};

/// The presence grid of a frame.
constexpr Size grid_size(Size frame, int step) {
    return {divide_up(frame.width, step), divide_up(frame.height, step)};
}

}  // namespace oresight
