#pragma once

#include <opencv2/core.hpp>

#include "service/codec/matrix.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// One camera's strips as one picture. A pair that stands alone is a stack of one.
class StripStack {
public:
    /// False, with nothing added, where the strip has another width, or would make the picture taller than
    /// `max_frame_side`.
    bool add_above(const ImageView& strip, std::span<const Piece> pieces);

    [[nodiscard]] cv::Mat3b picture() const;
    /// With their rows counted from the picture's top.
    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] int rows() const { return rows_; }

private:
    std::vector<cv::Mat> strips_;
    std::vector<Piece> pieces_;
    int rows_ = 0;
};

/// The part of a picture that shows a piece, with two cells around it. All of it for a piece with no place.
cv::Mat3b close_up_of(const cv::Mat3b& picture, const Piece& piece, int step);

/// The box in which the back frame shows a piece. It has none where the views do not lie on each other.
Piece seen_from_back(Piece piece, const Recipe& recipe, int frame_width);

}  // namespace oresight
