#include "service/teach/background_picture.hpp"

#include <opencv2/imgproc.hpp>

#include "service/base/statistics.hpp"

namespace oresight::teach {
namespace {

/// The median of some colours, channel by channel.
class ColourMedian {
public:
    void add(const cv::Vec4b& cell) {
        for (int channel = 0; channel < 3; ++channel) levels_.begin()[channel].push_back(cell[channel]);
    }
    [[nodiscard]] int count() const { return static_cast<int>(levels_[0].size()); }

    /// Starts anew.
    cv::Vec3b take() {
        cv::Vec3b median;
        for (int channel = 0; channel < 3 && !levels_[2].empty(); ++channel) {
            std::vector<std::uint8_t>& levels = levels_.begin()[channel];
            const auto middle = levels.begin() + std::ssize(levels) / 2;
            std::ranges::nth_element(levels, middle);
            median[channel] = *middle;
            levels.clear();
        }
        return median;
    }

private:
    std::array<std::vector<std::uint8_t>, 3> levels_;
};

/// `counts` says which cells of a plate do.
template <typename Counts>
cv::Mat3b column_medians(std::span<const Plate> plates, Counts counts) {
    constexpr int enough = 2000;
    const cv::Size size = plates.front().swatches.size();
    const int stride = 1 + size.height * static_cast<int>(plates.size()) / enough;
    cv::Mat3b medians(1, size.width);
    ColourMedian median;
    for (int x = 0; x < size.width; ++x) {
        // A column that is never clear is better guessed from what covers it than from nothing.
        for (const bool takes_any : {false, true}) {
            for (int place = 0; place < size.height * std::ssize(plates); place += stride) {
                const Plate& plate = plates.begin()[place / size.height];
                const int y = place % size.height;
                if (takes_any || counts(plate, y, x)) median.add(plate.swatches(y, x));
            }
            if (median.count() > 0) break;
        }
        medians(x) = median.take();
    }
    return medians;
}

struct CellMedians {
    /// Less their column's.
    cv::Mat3f excess;
    cv::Mat1f counts;
};

CellMedians cell_medians(std::span<const Plate> plates, const cv::Mat3b& columns, bool only_clear) {
    const cv::Size size = plates.front().swatches.size();
    CellMedians medians{cv::Mat3f(size), cv::Mat1f(size)};
    ColourMedian median;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            for (const Plate& plate : plates) {
                if (!only_clear || plate.clear(y, x) != 0) median.add(plate.swatches(y, x));
            }
            medians.counts(y, x) = static_cast<float>(median.count());
            medians.excess(y, x) =
                median.count() == 0 ? cv::Vec3f() : cv::Vec3f(median.take()) - cv::Vec3f(columns(x));
        }
    }
    return medians;
}

cv::Mat largest_channel(const cv::Mat& colours) {
    cv::Mat largest;
    cv::reduce(colours.reshape(1, static_cast<int>(colours.total())), largest, 1, cv::REDUCE_MAX);
    return largest.reshape(1, colours.rows);
}

/// What changes slowly from cell to cell, also across the cells that were never seen.
cv::Mat smooth_part(const CellMedians& medians) {
    const int width = std::clamp(std::min(medians.counts.rows, medians.counts.cols) / 8, 3, 31) | 1;
    cv::Mat weights;
    cv::merge(std::vector<cv::Mat>(3, medians.counts), weights);
    cv::Mat sums = medians.excess.mul(weights);
    for (cv::Mat* each : {&sums, &weights}) cv::blur(*each, *each, {3 * width, 3 * width});
    cv::Mat filled = sums / (weights + cv::Scalar::all(0.01));
    medians.excess.copyTo(filled, medians.counts > 0);
    // A median is not drawn towards a small patch of another colour.
    filled.convertTo(filled, CV_8U, 1, 128);
    cv::medianBlur(filled, filled, width);
    filled.convertTo(filled, CV_32F, 1, -128);
    cv::blur(filled, filled, {width / 2, width / 2});
    return filled;
}

bool is_near_an_end(int y, int rows) {
    return 8 * std::min(y, rows - 1 - y) < rows;
}

}  // namespace

cv::Mat1b first_guess_at_clear_cells(std::span<const Plate> plates) {
    const int rows = plates.front().swatches.rows;
    const cv::Mat3b columns =
        column_medians(plates, [rows](const Plate&, int y, int) { return is_near_an_end(y, rows); });
    cv::Mat slopes;
    cv::blur(cell_medians(plates, columns, false).excess, slopes, {3, 3});
    cv::morphologyEx(slopes, slopes, cv::MORPH_GRADIENT, cv::Mat());
    const cv::Mat1f steepest = largest_channel(slopes);
    const float usual = percentile_of(std::vector(steepest.begin(), steepest.end()), 30);

    cv::Mat1i stretches;
    std::vector<int> cells_at_the_ends(
        static_cast<std::size_t>(cv::connectedComponents(steepest < 3 + 3 * usual, stretches, 4)));
    for (int y = 0; y < rows; ++y) {
        if (!is_near_an_end(y, rows)) continue;
        for (const int stretch : stretches.row(y)) ++cells_at_the_ends.begin()[stretch];
    }
    cells_at_the_ends.front() = 0;
    return cv::Mat(stretches ==
                   static_cast<int>(std::ranges::max_element(cells_at_the_ends) - cells_at_the_ends.begin()));
}

cv::Mat3b background_picture(std::span<const Plate> plates, bool is_stream) {
    // A cell keeps a colour of its own only where noise cannot explain it.
    constexpr double own_colour = 10;
    cv::Mat3b columns =
        column_medians(plates, [](const Plate& plate, int y, int x) { return plate.clear(y, x) != 0; });
    if (is_stream) return columns;
    const CellMedians medians = cell_medians(plates, columns, true);
    cv::Mat excess = smooth_part(medians);
    medians.excess.copyTo(
        excess, (largest_channel(cv::abs(medians.excess - excess)) > own_colour) & (medians.counts >= 3));
    cv::Mat picture;
    cv::add(cv::repeat(columns, excess.rows, 1), excess, picture, cv::noArray(), CV_8U);
    return picture;
}

LightReference choose_light_probes(const cv::Mat3b& picture, std::span<const Plate> plates) {
    // Below that, a level is mostly the sensor's own offset. Above, it has no room to rise.
    constexpr int dimmest = 24;
    constexpr int brightest = 245;
    const std::size_t wanted = picture.rows == 1 ? 64 : 256;
    cv::Mat1f clear(plates.front().clear.size(), 0);
    for (const Plate& plate : plates) cv::accumulate(plate.clear, clear);
    if (picture.rows == 1) cv::reduce(clear.clone(), clear, 0, cv::REDUCE_AVG);

    cv::Mat lit;
    cv::inRange(picture, cv::Scalar::all(dimmest), cv::Scalar::all(brightest), lit);
    cv::erode(lit & (clear > 0), lit, cv::Mat());
    std::vector<cv::Point> cells;
    cv::findNonZero(lit, cells);
    if (cells.size() < std::max<std::size_t>(8, picture.total() / 500)) return {{picture.cols, picture.rows}};
    const auto keep_best = [&](int percent, double share, auto merit_of) {
        std::vector<double> merits(cells.size());
        std::ranges::transform(cells, merits.begin(), merit_of);
        const double least = share * percentile_of(std::move(merits), percent);
        std::erase_if(cells, [&](cv::Point cell) { return merit_of(cell) < least; });
    };
    keep_best(99, 0.4, [&](cv::Point cell) { return picture(cell)[1]; });
    keep_best(70, 0.85, [&](cv::Point cell) { return clear(cell); });

    LightReference reference{{picture.cols, picture.rows}};
    // At even distances, they would line up in a few columns.
    cv::RNG random;
    cv::randShuffle(cells, 1, &random);
    for (const cv::Point cell : std::span(cells).first(std::min(wanted, cells.size()))) {
        reference.probes.push_back({cell.x, cell.y, as_swatch(picture(cell)).colour()});
    }
    std::ranges::sort(reference.probes, {},
                      [](const LightProbe& probe) { return std::pair(probe.row, probe.column); });
    return reference;
}

}  // namespace oresight::teach
