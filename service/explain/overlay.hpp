#pragma once

#include <opencv2/core.hpp>

#include "service/pieces/frame_pieces.hpp"
#include "service/pieces/region.hpp"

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

/// The one of some pieces whose box is most like `wanted`'s, if any is much like it. A stream's piece may
/// begin above the picture, and then has every part of itself that shows.
const Piece* piece_like(const Piece& wanted, std::span<const Piece> pieces);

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
    struct Border {
        Decision decision;
        /// In the front frame's pixels.
        std::vector<cv::Point> corners;
    };

    void trace(const Region& region);
    void draw_pieces(cv::Mat3b& picture, Side side, Size frame) const;

    const Recipe& recipe_;
    std::span<const Piece> pieces_;
    bool numbers_pieces_;
    std::vector<Border> borders_;
    /// Of the front frame.
    Size size_;
};

}  // namespace oresight
