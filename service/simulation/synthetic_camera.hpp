#pragma once

#include <vector>

#include "kernels/model.hpp"

namespace oresight {

/// Draws synthetic frames of a chute under UV light: dark noise, a little glowing dust, and for three
/// triggers in four a stone. Every other stone has veins that glow in the demo model's colours.
class SyntheticCamera {
public:
    SyntheticCamera(Size size, std::uint32_t seed);

    /// Fills tight BGR rows. The same arguments always give the same frame.
    void draw(std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) const;

    /// Every colour that glows.
    static ColourCube glowing_colours();
    static Colour glowing_colour();
    /// Any number picks one.
    static Colour glowing_colour(std::uint_fast32_t shade);

private:
    Size size_;
    std::uint32_t seed_;
    std::vector<std::uint8_t> noise_;
};

}  // namespace oresight
