#include "service/health/depth_watch.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kernels/cpu/stages.hpp"

namespace oresight::health {

FaintPicture::FaintPicture(const ImageView& frame) {
    constexpr int most_rows = 64;
    const Raster stored = as_stored(frame);
    const int spacing = divide_up(frame.size.height, most_rows);
    const cv::Mat rows(divide_up(frame.size.height, spacing), static_cast<int>(stored.row_bytes()), CV_8U,
                       const_cast<std::uint8_t*>(stored.first_row),
                       stored.stride * static_cast<std::size_t>(spacing));
    brightest_ = static_cast<int>(cv::norm(rows, cv::NORM_INF));
    if (frame.size.width < 2) return;

    const int pairs = rows.cols - bytes_per_pixel;
    const double noise =
        cv::norm(rows.colRange(0, pairs), rows.colRange(bytes_per_pixel, rows.cols), cv::NORM_L1) /
        (pairs * rows.rows);
    least_contrast_ = 1.5 + 2 * noise;
    cv::Mat1f blocks;
    cv::resize(cv::Mat1f(rows), blocks, {std::clamp(frame.size.width / 8, 1, 32), divide_up(rows.rows, 2)}, 0,
               0, cv::INTER_AREA);
    blocks_.assign(blocks.begin(), blocks.end());
}

bool FaintPicture::shows_piece() const {
    const auto is_edge = [this](float left, float right) {
        return std::max(left, right) > 2 * std::min(left, right) + least_contrast_;
    };
    return std::ranges::adjacent_find(blocks_, is_edge) != blocks_.end();
}

bool FaintPicture::shows_change_from(const FaintPicture& earlier) const {
    if (blocks_.empty() || earlier.blocks_.size() != blocks_.size()) return false;
    // Light that flickers changes every block alike.
    std::vector<float> change(blocks_.size());
    std::ranges::transform(blocks_, earlier.blocks_, change.begin(), std::minus());
    return std::ranges::max(change) - std::ranges::min(change) > least_contrast_;
}

void DepthWatch::note(const ImageView& frame, const Decoding& decoding) {
    if (const int bit_depth = decoding.bit_depth.value_or(0); bit_depth != bit_depth_) {
        *this = {};
        bit_depth_ = bit_depth;
    }
    if (!is_in_doubt()) return;
    std::vector<std::uint8_t> colours;
    FaintPicture picture(cpu::in_colour(frame, colours));
    is_cleared_ = picture.brightest() > faint_level;
    if (!sees_faint_pieces() && picture.shows_change_from(earlier_)) ++changes_;
    earlier_ = std::move(picture);
}

bool DepthWatch::sees_faint_pieces() const {
    constexpr int fewest_changes = 4;
    return is_in_doubt() && changes_ >= fewest_changes;
}

}  // namespace oresight::health
