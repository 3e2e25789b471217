#pragma once

#include <opencv2/core.hpp>

#include "service/pieces/frame_pieces.hpp"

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
inline constexpr Ink accepted_ink{"accepted: ring", {255, 200, 60}};
inline constexpr Ink rejected_ink{"rejected: cross", {50, 50, 255}};

/// Those that the recipe's overlay uses.
std::vector<Ink> inks_of(const Recipe& recipe);

/// Draws a pair's inspection from the cells that the kernel lists.
class Overlay {
public:
    /// The pieces' rows count from the top of the frames that will be drawn on.
    Overlay(const Recipe& recipe, std::span<const Piece> pieces, bool numbers_pieces = false)
        : recipe_(recipe), pieces_(pieces), numbers_pieces_(numbers_pieces) {}

    /// `picture` is `frame` at any scale. The back gets the outlines of the front, where that was drawn
    /// first.
    void draw(cv::Mat3b& picture, Side side, const ImageView& frame);

private:
    void find_regions(const cv::Mat1b& solid);
    void draw_pieces(cv::Mat3b& picture, Side side, Size frame) const;

    const Recipe& recipe_;
    std::span<const Piece> pieces_;
    bool numbers_pieces_;
    /// For each cell, one more than its piece's decision, or 0.
    cv::Mat1b regions_;
};

}  // namespace oresight
