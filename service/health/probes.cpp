#include "service/health/probes.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "kernels/cpu/stages.hpp"
#include "service/codec/matrix.hpp"

namespace oresight::health {
namespace {

constexpr int probes_along_longer_side = 64;
constexpr int least_change = 10;
constexpr int fewest_probes_on_a_piece = 6;

class Levels {
public:
    void add(std::uint8_t level) {
        ++counts_[level];
        ++count_;
    }
    [[nodiscard]] int count() const { return count_; }

    /// Of the levels between two ranks, which run from 0 for the darkest to 1.
    [[nodiscard]] std::optional<double> mean(double from, double to) const {
        if (count_ == 0) return std::nullopt;
        double sum = 0;
        double rank = 0;
        for (std::size_t level = 0; level < counts_.size(); ++level) {
            const double start = std::exchange(rank, rank + static_cast<double>(counts_[level]) / count_);
            sum += static_cast<double>(level) * (std::clamp(rank, from, to) - std::clamp(start, from, to));
        }
        return sum / (to - from);
    }

private:
    std::array<int, 256> counts_{};
    int count_ = 0;
};

/// The sums of some probes' colours.
class Tints {
public:
    void add(Colour colour) {
        sums_ += cv::Vec3i(colour.blue, colour.green, colour.red);
        ++count_;
        coloured_ += colour.blue != colour.green || colour.red != colour.green ? 1 : 0;
    }

    /// Below that, a tint is mostly the sensor's own.
    [[nodiscard]] bool is_lit() const {
        return count_ >= fewest_probes_on_a_piece && sums_[1] >= 24 * count_;
    }
    [[nodiscard]] double blue() const { return static_cast<double>(sums_[0]) / sums_[1]; }
    [[nodiscard]] double red() const { return static_cast<double>(sums_[2]) / sums_[1]; }
    [[nodiscard]] double coloured_share() const { return static_cast<double>(coloured_) / count_; }

private:
    cv::Vec3i sums_;
    int count_ = 0;
    int coloured_ = 0;
};

void read_tints(const PresenceView& view, const Probes& probes, const Tints& piece, Look& look) {
    Tints chute;
    Tints masked;
    Tints whole;
    std::bitset<256> levels;
    // Every other probe is enough for a mean.
    for (int y = 0; y < probes.frame.height; y += 2 * probes.row_spacing) {
        for (int x = 0; x < probes.frame.width; x += 2 * probes.spacing) {
            const Colour seen = view.frame().colour_at(x, y);
            whole.add(seen);
            levels.set(seen.green);
            if (!view.keeps(x, y)) {
                masked.add(seen);
            } else if (!view.is_set(x, y)) {
                chute.add(seen);
            }
        }
    }
    using enum Reading;
    // A picture with no noise may well be grey.
    if (levels.count() >= 6) look.readings[colour] = whole.coloured_share();
    if (const Tints& steady = chute.is_lit() ? chute : masked; steady.is_lit()) {
        look.readings[red_tint] = steady.red();
        look.readings[blue_tint] = steady.blue();
    }
    if (piece.is_lit()) {
        look.readings[piece_red_tint] = piece.red();
        look.readings[piece_blue_tint] = piece.blue();
    }
}

/// The steepest part of the outline around a point: 1 for a step, and 1/n for a slope over 2n pixels.
double sharpness_at(const ImageView& frame, int x, int y) {
    constexpr int reach = 16;
    const cv::Rect area = cv::Rect(x - reach, y - reach, 2 * reach, 2 * reach) &
                          cv::Rect(0, 0, frame.size.width, frame.size.height);
    cv::Mat grey;
    cv::cvtColor(to_matrix({frame.row(area.y) + std::ptrdiff_t{area.x} * bytes_per_pixel,
                            frame.stride,
                            {area.width, area.height},
                            frame.order}),
                 grey, cv::COLOR_BGR2GRAY);
    Levels levels;
    std::for_each(grey.datastart, grey.dataend, [&](std::uint8_t level) { levels.add(level); });
    const double step = 4 * std::max(levels.mean(0.9, 1).value() - levels.mean(0, 0.1).value(), 1.0);

    // Bisects for the limit at which Sobel still finds half an outline's length of edges.
    std::vector<std::uint8_t> edges(grey.total());
    double octaves = -1.5;
    for (const double stride : {1.25, 0.625, 0.31, 0.16, 0.08}) {
        cpu::run_stage(Edges{static_cast<int>(step * std::exp2(octaves))},
                       {grey.data, grey.step[0], {grey.cols, grey.rows}, 1}, edges);
        octaves += cv::countNonZero(edges) >= area.height / 2 ? stride : -stride;
    }
    return std::exp2(octaves);
}

/// Between two probes of a row, where the level is halfway from one's to the other's.
int outline_between(const PresenceView& view, int left, int right, int y) {
    const int middle = (view.level(left, y) + view.level(right, y)) / 2;
    const bool starts_above = view.level(left, y) > middle;
    while (left < right && (view.level(left, y) > middle) == starts_above) ++left;
    return left;
}

}  // namespace

// The spacing is even where it can be, since the kernels have just read the even rows.
Probes::Probes(const PresenceView& view)
    : frame(view.frame().size),
      spacing(std::max(std::max(frame.width, frame.height) / probes_along_longer_side / 2 * 2, 1)),
      row_spacing(view.has_small_pieces() ? std::clamp(frame.height / 8 * 2, 1, spacing) : spacing),
      grid{divide_up(frame.width, spacing), divide_up(frame.height, row_spacing)},
      levels(grid.pixels()) {
    auto level = levels.begin();
    for (int y = 0; y < frame.height; y += row_spacing) {
        for (int x = 0; x < frame.width; x += spacing) *level++ = view.level(x, y);
    }
}

Look look_at(const PresenceView& view, const Probes& probes, const Probes& earlier) {
    const Sampling& sampling = view.sampling();
    const auto at = [&](const Probes& of, int column, int row) {
        return of.levels.begin()[row * of.grid.width + column];
    };
    const auto is_new = [&](int column, int row) {
        const int now = at(probes, column, row);
        return sampling.sets_cell(now) && earlier.frame == probes.frame &&
               !sampling.sets_cell(at(earlier, column, row)) &&
               std::abs(now - at(earlier, column, row)) >= least_change;
    };

    const auto is_more_than_dust = [&](int column, int row) {
        return view.has_small_pieces() ? view.is_solid(column * probes.spacing, row * probes.row_spacing)
                                       : row > 0 && is_new(column, row - 1);
    };

    Levels chute;
    Levels masked;
    Levels piece;
    Tints piece_tints;
    int saturated = 0;
    struct {
        int contrast = 0, left = 0, y = 0;
    } outline;
    for (int row = 0; row < probes.grid.height; ++row) {
        for (int column = 0; column < probes.grid.width; ++column) {
            const int x = column * probes.spacing;
            const int y = row * probes.row_spacing;
            const std::uint8_t level = at(probes, column, row);
            const bool is_kept = view.keeps(x, y);
            (is_kept ? chute : masked).add(level);
            if (!is_kept || !is_new(column, row) || !is_more_than_dust(column, row)) continue;
            piece.add(level);
            const Colour colour = view.frame().colour_at(x, y);
            piece_tints.add(colour);
            if (std::max({colour.blue, colour.green, colour.red}) == 255) ++saturated;
            for (const int beside : {std::max(column - 1, 0), std::min(column + 1, probes.grid.width - 1)}) {
                const int contrast = std::abs(level - at(probes, beside, row));
                if (contrast > outline.contrast && !sampling.sets_cell(at(probes, beside, row))) {
                    outline = {contrast, std::min(column, beside) * probes.spacing, y};
                }
            }
        }
    }

    using enum Reading;
    Look look{.shows_change = piece.count() > 0};
    look.readings[background] =
        sampling.polarity == Polarity::above ? chute.mean(0.05, 0.25) : chute.mean(0.75, 0.95);
    read_tints(view, probes, piece_tints, look);
    look.readings[walls] = masked.mean(0, 1);
    if (piece.count() == 0 && sampling.polarity == Polarity::above &&
        !sampling.sets_cell(static_cast<int>(chute.mean(0.7, 0.75).value_or(255)))) {
        look.readings[highlights] = chute.mean(0.97, 1);
    }
    if (piece.count() < fewest_probes_on_a_piece) return look;
    look.readings[pieces] = piece.mean(0.25, 0.5);  // the rock, and not the ore that glows in it
    look.readings[saturation] = static_cast<double>(saturated) / piece.count();
    if (outline.contrast > 0) {
        look.readings[sharpness] = sharpness_at(
            view.frame(), outline_between(view, outline.left, outline.left + probes.spacing, outline.y),
            outline.y);
    }
    return look;
}

}  // namespace oresight::health
