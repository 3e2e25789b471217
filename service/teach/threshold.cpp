#include "service/teach/threshold.hpp"

#include <cmath>
#include <numeric>

namespace oresight::teach {
namespace {

/// How many cells lie how far past the background. Those on its other side count as 0.
using Differences = std::array<double, 256>;

int level_of(Colour colour, Channel channel) {
    return Each<Channel, int>{colour.blue, colour.green, colour.red}[channel];
}

template <typename Visitor>
void visit_levels(const FrameSample& sample, Channel channel, const cv::Mat1b& walls, Visitor visit) {
    for (int cell = 0; cell < sample.cells.rows * sample.cells.cols; ++cell) {
        if (walls.empty() || walls(cell) == 0) visit(int{sample.cells(cell)[static_cast<int>(channel)]});
    }
}

/// About five standard deviations, from the nearest quarter of the cells, since the rest may be a piece.
int noise_of(const FrameSamples& samples, Channel channel) {
    std::vector<int> spreads;
    for (const FrameSample& sample : samples) {
        std::vector<int> distances;
        visit_levels(sample, channel, {}, [&](int level) {
            distances.push_back(std::abs(level - level_of(sample.background, channel)));
        });
        spreads.push_back(percentile_of(std::move(distances), 25));
    }
    return 6 + 8 * median_of(spreads);
}

double count_past(const Differences& cells, int contrast) {
    return std::accumulate(cells.begin() + std::min(contrast, 255) + 1, cells.end(), 0.0);
}

/// Otsu's method on the square root of the difference, so that a glow far brighter than the stone does not
/// draw the threshold above the stone. Returns the contrast and the share of the variance that it explains.
std::pair<int, double> best_contrast(std::span<const Differences> frames, int noise) {
    Differences cells{};
    for (const Differences& frame : frames) std::ranges::transform(cells, frame, cells.begin(), std::plus());
    const double count = count_past(cells, -1);
    double sum = 0;
    double squares = 0;
    for (std::size_t level = 0; level < cells.size(); ++level) {
        sum += cells[level] * std::sqrt(level);
        squares += cells[level] * static_cast<double>(level);
    }
    double best = 0;
    double first = noise;
    double last = noise;
    double count_below = 0;
    double sum_below = 0;
    for (int level = 0; level < 255; ++level) {
        count_below += cells.begin()[level];
        sum_below += cells.begin()[level] * std::sqrt(level);
        if (level < noise || count_below == 0 || count_below == count) continue;
        const double gap = (sum - sum_below) / (count - count_below) - sum_below / count_below;
        const double explained =
            count_below * (count - count_below) / count * gap * gap / (squares - sum * sum / count);
        if (explained > best) first = level;
        if (explained >= best) last = level;
        best = std::max(best, explained);
    }
    // Where no cell lies between the two groups, it goes midway on the same scale.
    return {static_cast<int>(std::lround(std::pow((std::sqrt(first) + std::sqrt(last)) / 2, 2))), best};
}

}  // namespace

Threshold find_threshold(Channel channel, const FrameSamples& pieces, const FrameSamples& empties,
                         const std::function<cv::Mat1b(Polarity)>& walls_for) {
    std::vector<int> backgrounds;
    double leaning = 0;
    for (const FrameSample& sample : pieces) {
        const int own = backgrounds.emplace_back(level_of(sample.background, channel));
        visit_levels(sample, channel, {},
                     [&](int level) { leaning += (level - own) * std::abs(level - own); });
    }
    // Walls lean too, and do so with no piece there.
    for (const FrameSample& sample : empties) {
        const int own = level_of(sample.background, channel);
        const double weight = static_cast<double>(pieces.size()) / static_cast<double>(empties.size());
        visit_levels(sample, channel, {},
                     [&](int level) { leaning -= weight * (level - own) * std::abs(level - own); });
    }
    const int background = median_of(backgrounds);
    const Polarity polarity = leaning >= 0 ? Polarity::above : Polarity::below;
    const int sign = leaning >= 0 ? 1 : -1;

    const cv::Mat1b walls = walls_for(polarity);
    std::vector<Differences> frames;
    for (const FrameSample& sample : pieces) {
        Differences& cells = frames.emplace_back();
        visit_levels(sample, channel, walls,
                     [&](int level) { ++cells.begin()[std::max(0, sign * (level - background))]; });
    }
    const int noise = noise_of(empties.empty() ? pieces : empties, channel);
    auto [contrast, explained] = best_contrast(frames, noise);
    if (explained == 0) return {.noise = noise};

    // Bright pieces can lift the threshold above dim ones, which then get a say of their own.
    double typical_area = 0;
    for (const Differences& frame : frames) {
        typical_area += count_past(frame, noise) / static_cast<double>(frames.size());
    }
    std::vector<Differences> dim;
    std::ranges::copy_if(frames, std::back_inserter(dim), [&, limit = contrast](const Differences& frame) {
        return count_past(frame, noise) > typical_area / 4 &&
               count_past(frame, limit) < count_past(frame, noise) / 100 + 1;
    });
    if (dim.size() * 20 > frames.size()) contrast = std::min(contrast, best_contrast(dim, noise).first);

    // A channel in which some pieces hardly show is no good, however clean it is.
    double coverage = 0;
    for (const Differences& frame : frames) coverage += std::sqrt(count_past(frame, contrast));
    return {{channel, polarity, static_cast<std::uint8_t>(background + sign * contrast)},
            contrast,
            noise,
            explained * explained * coverage};
}

}  // namespace oresight::teach
