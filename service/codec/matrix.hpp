#pragma once

#include <opencv2/core.hpp>
#include <string>

#include "kernels/image.hpp"

namespace oresight {

/// A copy with tight, top-down BGR rows.
cv::Mat3b to_matrix(const ImageView& view);

inline ImageView view_of(const cv::Mat3b& picture) {
    return {picture.data, static_cast<std::ptrdiff_t>(picture.step[0]), {picture.cols, picture.rows}};
}

/// A copy that is resized to fit a square of `side` pixels.
cv::Mat3b thumbnail_of(const ImageView& view, int side);

/// A JPEG for an `img` element's `src`.
std::string to_data_url(const cv::Mat& pixels);

/// A file of the format that the extension names.
std::string encode(const std::string& extension, const cv::Mat& pixels);

}  // namespace oresight
