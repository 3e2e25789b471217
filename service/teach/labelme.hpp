#pragma once

#include <opencv2/core.hpp>
#include <optional>

#include "kernels/image.hpp"
#include "service/base/files.hpp"

namespace oresight::teach {

/// One piece, as somebody outlined it.
struct Polygon {
    std::string label;
    /// In pixels.
    std::vector<cv::Point2d> corners;

    [[nodiscard]] cv::Rect2d box() const;
    /// Sets the cells within it to `value`.
    void draw(cv::Mat& cells, int step, int value) const;
};

struct Labels {
    std::vector<Polygon> polygons;
    /// Of the picture that they were drawn on, where the file says.
    std::optional<Size> size;
};

/// Reads a LabelMe file's polygons, rectangles and circles. An `Error` names the file and the cause.
Labels read_labels(const Path& file);

}  // namespace oresight::teach
