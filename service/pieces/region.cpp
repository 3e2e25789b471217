#include "service/pieces/region.hpp"

#include <numeric>
#include <opencv2/imgproc.hpp>

namespace oresight {
namespace {

// The rows' ends are in order already, which a general routine would sort again for every piece.
Hull hull_of(std::span<const RowRun> runs) {
    std::vector<cv::Point> corners;
    corners.reserve(2 * runs.size());
    std::size_t first_of_side = 0;
    const auto go_to = [&](int column, std::int64_t row) {
        const cv::Point next(column, static_cast<int>(row - runs.front().row));
        if (corners.size() > first_of_side && corners.back().y == next.y) return;
        while (corners.size() >= first_of_side + 2 &&
               (corners.back() - corners.end()[-2]).cross(next - corners.back()) >= 0) {
            corners.pop_back();
        }
        corners.push_back(next);
    };
    for (const auto& [row, run] : runs) go_to(run.first, row);
    first_of_side = corners.size();
    std::for_each(runs.rbegin(), runs.rend(), [&](RowRun next) { go_to(next.run.end - 1, next.row); });

    Hull hull;
    int cells_on_it = 0;
    cv::Point last = corners.back();
    for (const cv::Point corner : corners) {
        const cv::Point side = corner - last;
        hull.area += corner.cross(std::exchange(last, corner)) / 2;
        hull.perimeter += std::sqrt(side.ddot(side));
        cells_on_it += std::gcd(side.x, side.y);
    }
    hull.cells = std::llround(hull.area + cells_on_it / 2.0 + 1);  // Pick's theorem
    return hull;
}

}  // namespace

Region::Region(std::vector<RowRun> runs, const Extent& whole) : runs_(std::move(runs)) {
    const auto place = [](RowRun each) { return std::pair(each.row, each.run.first); };
    if (!std::ranges::is_sorted(runs_, {}, place)) std::ranges::sort(runs_, {}, place);
    extent_ = Extent::from(runs_.front());
    for (const RowRun each : runs_) extent_.add(each);
    extent_.is_cut_above = whole.is_cut_above && extent_.top == whole.top;
    extent_.is_cut_below = whole.is_cut_below && extent_.last_row == whole.last_row;
    hull_ = hull_of(runs_);
}

bool Region::holds(const Region& other) const {
    const RowRun cell = other.runs_.front();
    return std::ranges::any_of(std::ranges::equal_range(runs_, cell.row, {}, &RowRun::row), [&](RowRun own) {
        return own.run.first <= cell.run.first && cell.run.first < own.run.end;
    });
}

cv::Mat1b Region::mask() const {
    cv::Mat1b cells(extent_.height() + 2, extent_.width() + 2);
    std::fill_n(cells.data, cells.total(), 0);
    for (const auto& [row, run] : runs_) {
        std::fill_n(&cells(place_of(run.first, row)), run.end - run.first, 255);
    }
    return cells;
}

std::vector<std::vector<cv::Point>> Region::outlines(int step) const {
    cv::Mat pixels;
    cv::resize(mask(), pixels, {}, step, step, cv::INTER_NEAREST);
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(pixels, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE, -step * place_of(0, 0));
    return outlines;
}

std::vector<Region> Region::split(const Parts& parts) const {
    std::vector<std::vector<RowRun>> dealt(static_cast<std::size_t>(parts.count));
    for (auto [row, rest] : runs_) {
        const int* numbers = &parts.numbers(place_of(rest.first, row));
        while (rest.first < rest.end) {
            const int number = *numbers;
            const std::uint16_t first = rest.first;
            for (; rest.first < rest.end && *numbers == number; ++numbers) ++rest.first;
            if (number >= 0) dealt.begin()[number].push_back({row, {first, rest.first}});
        }
    }
    std::vector<Region> regions;
    regions.reserve(dealt.size());
    for (auto& runs : dealt) regions.emplace_back(std::move(runs), extent_);
    return regions;
}

Region Region::with_holes_filled(int largest) const {
    // The gaps are filled in one by one. OpenCV's labelling would wake its threads for each piece.
    constexpr std::uint8_t small_hole = 1;
    constexpr std::uint8_t other_gap = 2;
    cv::Mat1b cells = mask();
    cv::floodFill(cells, {0, 0}, other_gap, nullptr, {}, {}, 8);
    std::vector<RowRun> filled;
    for (const RowRun next : runs_) {
        const cv::Point gap = place_of(next.run.first - 1, next.row);
        if (cells(gap) == 0 && cv::floodFill(cells, gap, small_hole, nullptr, {}, {}, 8) > largest) {
            cv::floodFill(cells, gap, other_gap, nullptr, {}, {}, 8);
        }
        if (cells(gap) == small_hole && !filled.empty() && filled.back().row == next.row) {
            filled.back().run.end = next.run.end;
        } else {
            filled.push_back(next);
        }
    }
    return {std::move(filled), extent_};
}

}  // namespace oresight
