#pragma once

#include <complex>

#include "service/pieces/region.hpp"
#include "service/taught/traits.hpp"

namespace oresight {

/// The ellipse that has a region's centre and spread.
struct Ellipse {
    /// On the region's mask.
    cv::Point2d centre;
    /// Standard deviations along its two axes.
    double length = 0;
    double breadth = 0;
    /// Where a step right and a step down lead, once the ellipse is made a circle of radius 2.
    std::complex<double> right;
    std::complex<double> down;
};

/// Fills the first `outline_traits`.
Ellipse measure_outline(const Region& region, Traits& traits);

}  // namespace oresight
