#include "kernels/mask.hpp"

#include <bit>

namespace oresight {

Mask::Mask(Size size, std::span<const std::uint8_t> kept, int step)
    : size_(size), step_(step), as_pixels_(append_rows(kept, 1)) {
    const Size largest_grid = grid_size({max_frame_side, max_frame_side}, step);
    if (step > 1 && size.width <= largest_grid.width && size.height <= largest_grid.height) {
        as_cells_ = append_rows(kept, step);
    }
}

// Rows are widened here and repeated through `row_shift`, so kernels treat both kinds of mask alike.
MaskLayout Mask::append_rows(std::span<const std::uint8_t> kept, int scale) {
    const auto width = static_cast<std::size_t>(size_.width);
    const auto bits_per_pixel = static_cast<std::size_t>(scale);
    const MaskLayout layout{.first_word = words_.size(),
                            .words_per_row = divide_up<std::size_t>(width * bits_per_pixel, 64),
                            .row_shift = std::countr_zero(bits_per_pixel),
                            .column_shift = std::countr_zero(bits_per_pixel)};
    words_.resize(words_.size() + layout.words_per_row * static_cast<std::size_t>(size_.height));

    const std::uint64_t pixel_bits = (std::uint64_t{1} << bits_per_pixel) - 1;
    for (int y = 0; y < size_.height; ++y) {
        const auto source = kept.subspan(static_cast<std::size_t>(y) * width, width);
        const auto row = std::span(words_).subspan(layout.row(y * scale));
        for (std::size_t x = 0; x < width; ++x) {
            const std::size_t bit = x * bits_per_pixel;
            if (source[x] != 0) row[bit / 64] |= pixel_bits << (bit % 64);
        }
    }
    return layout;
}

bool Mask::keeps(int x, int y) const {
    return (words_[as_pixels_.row(y) + static_cast<std::size_t>(x / 64)] >> (x % 64) & 1U) != 0;
}

std::optional<MaskLayout> Mask::layout_for(Size frame) const {
    if (frame == size_) return as_pixels_;
    if (grid_size(frame, step_) == size_) return as_cells_;
    if (size_ != Size{frame.width, 1}) return std::nullopt;
    MaskLayout repeated = as_pixels_;
    repeated.row_shift = std::countr_zero(unsigned{max_frame_side});
    return repeated;
}

}  // namespace oresight
