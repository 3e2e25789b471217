#pragma once

#include <algorithm>
#include <opencv2/core.hpp>

#include "service/base/statistics.hpp"
#include "service/teach/bucket.hpp"

namespace oresight::teach {

/// Enough of one frame to learn presence and masks from.
struct FrameSample {
    FrameSample() = default;
    FrameSample(const ImageView& frame, int step, std::optional<Colour> known_background);

    /// Each cell's largest difference from the background in that direction, on any channel. Every pixel
    /// counts, so that dirt between the sampled ones shows too.
    [[nodiscard]] const cv::Mat1b& peaks(Polarity polarity) const {
        return polarity == Polarity::above ? brighter : darker;
    }

    Size size;
    Colour background;
    cv::Mat3b cells;
    cv::Mat1b brighter;
    cv::Mat1b darker;
};
using FrameSamples = std::vector<FrameSample>;

/// The median colour of a frame's outer part, where a piece seldom is. Where that is far from the `known`
/// background, a piece is there after all.
Colour background_of(const ImageView& frame, std::optional<Colour> known);

/// The largest difference on any channel.
inline int distance(Colour left, Colour right) {
    return std::max({std::abs(left.blue - right.blue), std::abs(left.green - right.green),
                     std::abs(left.red - right.red)});
}

/// Those of the cells that are joined to the border.
cv::Mat reaching_the_border(const cv::Mat& cells);

/// `counts` says in how many of the `frames` each cell stood out. Such a thing has the same outline in all,
/// as a reference patch or a stain has. A stone in the middle of every frame is none, however alike they are.
cv::Mat1b what_never_moves(const cv::Mat1f& counts, std::size_t frames);

Colour median_colour(std::span<const Colour> colours);

}  // namespace oresight::teach
