#include "service/explain/strip_stack.hpp"

#include "service/codec/matrix.hpp"

namespace oresight {

bool StripStack::add_above(const ImageView& strip, std::span<const Piece> pieces) {
    if (!strips_.empty() &&
        (strip.size.width != strips_.front().cols || rows_ + strip.size.height > max_frame_side)) {
        return false;
    }
    strips_.insert(strips_.begin(), to_matrix(strip));
    rows_ += strip.size.height;
    for (Piece& piece : pieces_) {
        piece.top += strip.size.height;
        piece.y += strip.size.height;
    }
    pieces_.insert(pieces_.begin(), pieces.begin(), pieces.end());
    return true;
}

cv::Mat3b StripStack::picture() const {
    if (strips_.size() == 1) return strips_.front();
    cv::Mat whole;
    cv::vconcat(strips_, whole);
    return whole;
}

cv::Mat3b close_up_of(const cv::Mat3b& picture, const Piece& piece, int step) {
    const int rim = 2 * step;
    const cv::Rect box =
        cv::Rect(piece.left - rim, piece.top - rim, piece.width + 2 * rim, piece.height + 2 * rim) &
        cv::Rect({}, picture.size());
    return piece.width == 0 || box.empty() ? picture : picture(box);
}

Piece seen_from_back(Piece piece, const Recipe& recipe, int frame_width) {
    if (recipe.pieces->is_back_apart) return {};
    piece.left -= recipe.pieces->back_right;
    piece.top -= recipe.pieces->back_down;
    if (recipe.model->mirrors_back) piece.left = frame_width - piece.left - piece.width;
    return piece;
}

}  // namespace oresight
