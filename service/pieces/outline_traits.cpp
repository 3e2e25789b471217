#include "service/pieces/outline_traits.hpp"

#include <numbers>

namespace oresight {
namespace {

cv::Moments moments_of(const Region& region) {
    cv::Moments raw;
    for (const auto& [row, run] : region.runs()) {
        const cv::Point first = region.place_of(run.first, row);
        const double cells = run.end - run.first;
        const double middle = first.x + (cells - 1) / 2;
        const double variance = (cells * cells - 1) / 12;
        const double x = cells * middle;
        const double xx = cells * (middle * middle + variance);
        const double y = first.y;
        raw.m00 += cells;
        raw.m10 += x;
        raw.m01 += cells * y;
        raw.m20 += xx;
        raw.m11 += x * y;
        raw.m02 += cells * y * y;
        raw.m30 += x * (middle * middle + 3 * variance);
        raw.m21 += xx * y;
        raw.m12 += x * y * y;
        raw.m03 += cells * y * y * y;
    }
    return {raw.m00, raw.m10, raw.m01, raw.m20, raw.m11, raw.m02, raw.m30, raw.m21, raw.m12, raw.m03};
}

Ellipse ellipse_of(const cv::Moments& moments) {
    constexpr double variance_of_a_cell = 1.0 / 12;
    const double spread = (moments.mu20 + moments.mu02) / moments.m00;
    const std::complex lean((moments.mu20 - moments.mu02) / moments.m00, 2 * moments.mu11 / moments.m00);
    const double length = std::sqrt((spread + std::abs(lean)) / 2 + variance_of_a_cell);
    const double breadth = std::sqrt((spread - std::abs(lean)) / 2 + variance_of_a_cell);
    const std::complex axis = std::polar(1.0, std::arg(lean) / 2);
    return {cv::Point2d(moments.m10, moments.m01) / moments.m00,
            length,
            breadth,
            {axis.real() / length, -axis.imag() / breadth},
            {axis.imag() / length, axis.real() / breadth}};
}

}  // namespace

// Most are logarithms, so that a given ratio weighs the same on small pieces as on large ones.
Ellipse measure_outline(const Region& region, Traits& traits) {
    using std::numbers::pi;
    const cv::Moments moments = moments_of(region);
    const Ellipse ellipse = ellipse_of(moments);
    const double area = moments.m00;
    const Hull& hull = region.hull();
    // The outline runs half a cell outside of the cells' centres.
    const double roundness =
        4 * pi * (hull.area + hull.perimeter / 2 + pi / 4) / std::pow(hull.perimeter + pi, 2);

    // The mean over the cells of z z z or of z z conj(z), where z is a cell's place in the ellipse's circle.
    const std::complex a = ellipse.right;
    const std::complex b = ellipse.down;
    const auto third_moment = [&](std::complex<double> c, std::complex<double> d) {
        return std::abs(a * a * c * moments.mu30 + (a * a * d + 2.0 * a * b * c) * moments.mu21 +
                        (b * b * c + 2.0 * a * b * d) * moments.mu12 + b * b * d * moments.mu03) /
               area;
    };
    const std::array<double, outline_traits> values{
        std::log(area),
        2 * std::sqrt(area / pi),
        std::log(ellipse.length),
        std::log(ellipse.breadth),
        std::log(ellipse.length / ellipse.breadth),
        std::log(1.02 - area / static_cast<double>(hull.cells)),
        std::log(1.002 - std::min(area / (4 * pi * ellipse.length * ellipse.breadth), 1.0)),
        std::log(1.01 - std::min(roundness, 1.0)),
        std::sqrt(third_moment(a, b)),
        std::sqrt(third_moment(std::conj(a), std::conj(b)))};
    std::ranges::transform(values, traits.begin(), [](double value) { return static_cast<float>(value); });
    return ellipse;
}

}  // namespace oresight
