#pragma once

#include "service/explain/layers.hpp"

namespace oresight {

struct Ink {
    const char* meaning;
    Colour colour;

    [[nodiscard]] cv::Scalar scalar() const { return cv::Scalar(colour.blue, colour.green, colour.red); }
};

inline constexpr Ink masked_ink{"masked", {150, 60, 200}};
inline constexpr Ink solid_ink{"solid cells", {90, 210, 90}};
inline constexpr Ink longest_ink{"longest column", {0, 140, 255}};
inline constexpr Ink counted_ink{"counted pixels", {60, 240, 255}};
inline constexpr std::array inks{masked_ink, solid_ink, longest_ink, counted_ink};

/// Draws what `layers` last measured, on that frame at any scale.
void draw_overlay(cv::Mat3b& picture, Side side, const Layers& layers);

}  // namespace oresight
