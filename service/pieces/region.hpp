#pragma once

#include <opencv2/core.hpp>

#include "service/pieces/extent.hpp"

namespace oresight {

/// A region's cells, dealt out.
struct Parts {
    /// On the region's `mask`, from 0. A cell with a negative one is left out.
    cv::Mat1i numbers;
    int count = 0;
};

/// The convex hull of a region's cells' centres.
struct Hull {
    double area = 0;
    double perimeter = 0;
    /// Those within it and on it. A region with no dent has them all.
    std::int64_t cells = 0;
};

/// The cells of a blob, or of a part of one.
class Region {
public:
    /// The runs may come in any order. It is cut where it reaches an end at which `whole` is.
    Region(std::vector<RowRun> runs, const Extent& whole);

    [[nodiscard]] const Extent& extent() const { return extent_; }
    /// Row by row, from the left.
    [[nodiscard]] std::span<const RowRun> runs() const { return runs_; }
    [[nodiscard]] const Hull& hull() const { return hull_; }

    /// Whether the other's first cell is one of its own.
    [[nodiscard]] bool holds(const Region& other) const;

    /// Its cells as 255, with a blank cell all around.
    [[nodiscard]] cv::Mat1b mask() const;
    /// The corners of each of its outer borders, in pixels.
    [[nodiscard]] std::vector<std::vector<cv::Point>> outlines(int step) const;
    /// On the `mask`.
    [[nodiscard]] cv::Point place_of(int column, std::int64_t row) const {
        return {column - extent_.left + 1, static_cast<int>(row - extent_.top) + 1};
    }

    /// Every part must have a cell.
    [[nodiscard]] std::vector<Region> split(const Parts& parts) const;
    /// Holes of more than `largest` cells stay.
    [[nodiscard]] Region with_holes_filled(int largest) const;

private:
    std::vector<RowRun> runs_;
    Extent extent_;
    Hull hull_;
};

}  // namespace oresight
