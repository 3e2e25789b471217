#include "service/teach/chute.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "service/codec/matrix.hpp"

namespace oresight::teach {
namespace {

/// Until the threshold is known, this much difference from the background counts as lit.
constexpr int rough_contrast = 24;

struct Sample {
    Size size;
    Colour background;
    cv::Mat3b cells;
    /// Each cell's largest difference from the background, so that dirt between the samples shows too.
    cv::Mat1b peaks;
};
using Samples = std::vector<Sample>;

int level_of(Colour colour, Channel channel) {
    return Each<Channel, int>{colour.blue, colour.green, colour.red}[channel];
}

template <typename Number>
Number quantile(std::vector<Number> values, double share) {
    const auto nth =
        values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, nth);
    return *nth;
}

Sample sample_of(const ImageView& frame, int step) {
    const Size grid = grid_size(frame.size, step);
    Sample sample{frame.size, background_of(frame), cv::Mat3b(grid.height, grid.width),
                  cv::Mat1b(grid.height, grid.width, std::uint8_t{0})};
    const cv::Mat3b pixels = to_matrix(frame);
    cv::Mat3b differences;
    cv::absdiff(pixels, cv::Scalar(sample.background.blue, sample.background.green, sample.background.red),
                differences);
    for (int y = 0; y < pixels.rows; ++y) {
        for (int column = 0; column < grid.width; ++column) {
            if (y % step == 0) sample.cells(y / step, column) = pixels(y, column * step);
            const std::span bytes(differences.ptr(y, column * step),
                                  static_cast<std::size_t>(3 * std::min(step, pixels.cols - column * step)));
            std::uint8_t& peak = sample.peaks(y / step, column);
            peak = std::max(peak, std::ranges::max(bytes));
        }
    }
    return sample;
}

void add_samples(const Bucket& bucket, int step, std::size_t most, Each<Side, Samples>& samples) {
    const auto pairs = bucket.spread(most);
    std::vector<Each<Side, Sample>> found(pairs.size());
    bucket.visit(pairs, [&](std::size_t place, const Pictures& pictures) {
        for (const Side side : bucket.sides()) found[place][side] = sample_of(pictures[side].view, step);
    });
    for (const auto& pair : found) {
        for (const Side side : both_sides) {
            if (!pair[side].cells.empty()) samples[side].push_back(pair[side]);
        }
    }
}

cv::Mat lit_in_share(const Samples& samples, int contrast, double share) {
    cv::Mat1i counts(samples.front().peaks.size(), 0);
    for (const Sample& sample : samples) cv::add(counts, 1, counts, sample.peaks > contrast);
    // Dust that falls through one frame is no reason to hide a cell.
    const auto frames = static_cast<double>(samples.size());
    return counts >= std::min(frames, std::max(2.0, std::ceil(share * frames)));
}

/// The cells to hide, or an empty matrix where the frames differ in size, so that no mask could fit them all.
cv::Mat1b always_lit(const Samples& pieces, const Samples& empties, int contrast) {
    const auto has_other_size = [&](const Sample& sample) { return sample.size != pieces.front().size; };
    if (std::ranges::any_of(pieces, has_other_size) || std::ranges::any_of(empties, has_other_size)) {
        return {};
    }
    cv::Mat1b hidden(pieces.front().peaks.size(), 0);
    if (!empties.empty()) {
        hidden = lit_in_share(empties, contrast, 0.25);
    } else if (pieces.size() >= 10) {
        // Pieces may all pass the same spot, so without empty frames only what reaches the border is a wall.
        cv::Mat1b framed;
        cv::copyMakeBorder(lit_in_share(pieces, contrast, 0.95), framed, 1, 1, 1, 1, cv::BORDER_CONSTANT,
                           255);
        cv::floodFill(framed, {0, 0}, 1);
        hidden = framed(cv::Rect({1, 1}, hidden.size())) == 1;
    }
    cv::dilate(hidden, hidden, cv::Mat());
    return hidden;
}

struct Split {
    Sampling sampling;
    int contrast = 0;
    double merit = 0;
};

/// Otsu's method on the square root of the difference from the background, so that a glow far brighter than
/// the stone does not draw the threshold above the stone.
Split split_on(Channel channel, const Samples& pieces, const cv::Mat1b& hidden) {
    std::vector<int> backgrounds;
    std::vector<std::array<double, 256>> histograms(pieces.size());
    std::array<double, 256> pooled{};
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        const cv::Mat3b& cells = pieces[index].cells;
        backgrounds.push_back(level_of(pieces[index].background, channel));
        for (int cell = 0; cell < cells.rows * cells.cols; ++cell) {
            if (hidden.empty() || hidden(cell) == 0) {
                ++histograms[index][cells(cell)[static_cast<int>(channel)]];
            }
        }
        std::ranges::transform(pooled, histograms[index], pooled.begin(), std::plus());
    }
    const int background = quantile(backgrounds, 0.5);
    double leaning = 0;
    for (int level = 0; level < 256; ++level) {
        leaning += pooled.begin()[level] * (level - background) * std::abs(level - background);
    }
    const int sign = leaning >= 0 ? 1 : -1;

    struct Moments {
        double count = 0, sum = 0, squares = 0;
    };
    const auto beyond = [&](const std::array<double, 256>& histogram, int contrast) {
        Moments moments;
        for (int level = 0; level < 256; ++level) {
            const int difference = std::max(0, sign * (level - background));
            const double count = difference > contrast ? histogram.begin()[level] : 0;
            moments = {moments.count + count, moments.sum + count * std::sqrt(difference),
                       moments.squares + count * difference};
        }
        return moments;
    };
    const Moments all = beyond(pooled, -1);
    Split best;
    for (int contrast = 0, last = 0; contrast < 255; ++contrast) {
        const Moments lit = beyond(pooled, contrast);
        if (lit.count == 0 || lit.count == all.count) continue;
        const double gap = lit.sum / lit.count - (all.sum - lit.sum) / (all.count - lit.count);
        const double explained = lit.count * (all.count - lit.count) / all.count * gap * gap /
                                 (all.squares - all.sum * all.sum / all.count);
        if (explained > best.merit) last = contrast;
        // Where no level lies between the two groups, the threshold goes midway on the same scale.
        if (explained >= best.merit) {
            best = {.contrast = static_cast<int>(std::pow((std::sqrt(last) + std::sqrt(contrast)) / 2, 2)),
                    .merit = explained};
        }
    }
    // A channel in which some pieces hardly show is no good, however clean it is.
    std::vector<double> areas(pieces.size());
    std::ranges::transform(histograms, areas.begin(), [&](const auto& histogram) {
        return std::sqrt(beyond(histogram, best.contrast).count);
    });
    best.merit *= best.merit * std::accumulate(areas.begin(), areas.end(), 0.0);
    best.sampling = {channel, sign > 0 ? Polarity::above : Polarity::below,
                     static_cast<std::uint8_t>(background + sign * best.contrast)};
    return best;
}

CameraView learn_view(const Samples& pieces, const Samples& empties, int step) {
    const cv::Mat1b walls = always_lit(pieces, empties, rough_contrast);
    const Split best =
        std::ranges::max({split_on(Channel::blue, pieces, walls), split_on(Channel::green, pieces, walls),
                          split_on(Channel::red, pieces, walls)},
                         {}, &Split::merit);
    if (best.merit == 0) throw Error("no piece stands out from the background in these frames");
    CameraView view{best.sampling, best.contrast};
    view.sampling.step = step;
    const cv::Mat1b hidden = always_lit(pieces, empties, best.contrast * 3 / 4 + 1);
    if (!hidden.empty() && cv::countNonZero(hidden) > 0) {
        const cv::Mat kept = hidden == 0;
        if (cv::countNonZero(kept) == 0) {
            throw Error("the empty frames are lit all over, so no piece could be seen");
        }
        view.mask.emplace(Size{kept.cols, kept.rows}, std::span(kept.datastart, kept.dataend), step);
    }
    return view;
}

}  // namespace

Colour background_of(const ImageView& frame) {
    const Size size = frame.size;
    const int step = divide_up(std::min(size.width, size.height), 64);
    std::array<std::vector<std::uint8_t>, 3> levels;
    for (int y = 0; y < size.height; y += step) {
        for (int x = 0; x < size.width; x += step) {
            if (4 * std::abs(2 * x - size.width) < 2 * size.width &&
                4 * std::abs(2 * y - size.height) < 2 * size.height) {
                continue;
            }
            const Colour colour = frame.colour_at(x, y);
            levels[0].push_back(colour.blue);
            levels[1].push_back(colour.green);
            levels[2].push_back(colour.red);
        }
    }
    return {quantile(levels[0], 0.5), quantile(levels[1], 0.5), quantile(levels[2], 0.5)};
}

Each<Side, CameraView> learn_chute(std::span<const Bucket* const> pieces, const Bucket* empty) {
    const auto first_pairs = pieces.front()->spread(8);
    std::vector<Size> sizes(first_pairs.size());
    pieces.front()->visit(first_pairs, [&](std::size_t place, const Pictures& pictures) {
        sizes[place] = pictures[Side::front].view.size;
    });
    const Size size = std::ranges::max(sizes, {}, &Size::pixels);
    const int shorter_side = std::min(size.width, size.height);
    const int step = shorter_side >= 256 ? 4 : shorter_side >= 128 ? 2 : 1;
    const std::size_t most = std::clamp<std::size_t>(6'000'000 / grid_size(size, step).pixels(), 6, 100);

    Each<Side, Samples> with_pieces;
    Each<Side, Samples> without;
    for (const Bucket* bucket : pieces) add_samples(*bucket, step, most, with_pieces);
    if (empty != nullptr) add_samples(*empty, step, most, without);
    Each<Side, CameraView> views;
    for (const Side side : pieces.front()->sides()) {
        views[side] = learn_view(with_pieces[side], without[side], step);
    }
    return views;
}

}  // namespace oresight::teach
