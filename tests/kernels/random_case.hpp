#pragma once

#include <random>
#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace oresight::test {

/// A model and a frame drawn from a seed, leaning towards sizes and patterns where kernels go wrong.
class RandomCase {
public:
    /// The frame has about `most_pixels` at most. With `classes`, the model lists cells.
    RandomCase(std::uint32_t seed, int most_pixels, std::optional<int> classes);

    /// The frame's bytes, padding included.
    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }
    /// The inspection of a copy of `bytes()` that starts at `start`.
    [[nodiscard]] Inspection inspection_at(const std::uint8_t* start) const;
    [[nodiscard]] std::string description() const;

private:
    int between(int least, int most);
    bool one_in(int chances) { return between(1, chances) == 1; }
    Colour colour_near(Colour centre, int spread);
    Size draw_size(int most_pixels);
    std::vector<std::uint8_t> draw_pattern(Size size);
    std::optional<Mask> draw_mask(int step);
    SharedModel draw_model();
    void paint();
    void keep_mosaic();
    void list_colours_of(const ImageView& frame);

    std::uint32_t seed_;
    std::optional<int> classes_;
    std::mt19937 random_;
    Size size_;
    std::vector<Colour> listed_;
    std::vector<Colour> others_;
    SharedModel model_;
    Side side_;
    ChannelOrder order_;
    int stride_;
    bool is_bottom_up_;
    std::optional<BayerPattern> bayer_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace oresight::test
