#pragma once

#include <map>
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

    /// It is a piece of no known class, under LabelMe's name for that.
    [[nodiscard]] bool is_unmarked() const { return label == "__ignore__"; }
    [[nodiscard]] cv::Rect2d box() const;
    /// Sets the cells within it to `value`.
    void draw(cv::Mat& cells, int step, int value) const;
};

struct Labels {
    std::vector<Polygon> polygons;
    /// Of the picture that they were drawn on, where the file says.
    std::optional<Size> size;
    /// That picture was so many of a stream's strips, from its frame down.
    std::size_t strips = 1;
};

/// Reads a LabelMe file's polygons, rectangles and circles. An `Error` names the file and the cause.
Labels read_labels(const Path& file);
/// The same for what the labelling page saves: one object with a LabelMe document for each frame's id.
std::map<std::string, Labels> read_saved_labels(const Path& file);

}  // namespace oresight::teach
