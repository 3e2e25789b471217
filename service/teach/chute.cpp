#include "service/teach/chute.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "service/recipe/recipe.hpp"
#include "service/teach/threshold.hpp"

namespace oresight::teach {
namespace {

/// Until the threshold is known, this much difference from the background counts as lit.
constexpr int rough_contrast = 24;

struct Sampler {
    void add(const Bucket& bucket, Each<Side, FrameSamples>& samples) const {
        const auto pairs = bucket.recording().spread(most);
        std::vector<Each<Side, FrameSample>> found(pairs.size());
        bucket.visit(pairs, [&](std::size_t place, const Pictures& pictures) {
            for (const Side side : bucket.sides()) {
                found[place][side] = {pictures[side].view, step, backgrounds[side]};
            }
        });
        for (const auto& pair : found) {
            for (const Side side : both_sides) {
                if (!pair[side].cells.empty()) samples[side].push_back(pair[side]);
            }
        }
    }

    int step = 4;
    std::size_t most = 0;
    Each<Side, std::optional<Colour>> backgrounds;
};

Sampler sampler_for(const Bucket& bucket) {
    const auto pairs = bucket.recording().spread(8);
    std::vector<Size> sizes(pairs.size());
    bucket.visit(pairs, [&](std::size_t place, const Pictures& pictures) {
        sizes[place] = pictures[Side::front].view.size;
    });
    const Size size = std::ranges::max(sizes, {}, &Size::pixels);
    const int shorter_side = std::min(size.width, size.height);
    const int step = shorter_side >= 256 ? 4 : shorter_side >= 128 ? 2 : 1;
    return {step, std::clamp<std::size_t>(6'000'000 / grid_size(size, step).pixels(), 6, 100)};
}

/// A piece that strayed into the empty chute must not get its path masked.
void drop_strays(FrameSamples& empties) {
    const auto lit_cells = [](const FrameSample& sample) {
        return cv::countNonZero((sample.brighter | sample.darker) > rough_contrast);
    };
    std::vector<int> counts(empties.size());
    std::ranges::transform(empties, counts.begin(), lit_cells);
    const int usual = median_of(counts);
    std::erase_if(empties,
                  [&](const FrameSample& sample) { return lit_cells(sample) > usual + usual / 8 + 50; });
}

cv::Mat1f lit_counts(const FrameSamples& samples, Polarity polarity, int contrast) {
    cv::Mat1f counts(samples.front().cells.size(), 0);
    for (const FrameSample& sample : samples) cv::add(counts, 1, counts, sample.peaks(polarity) > contrast);
    return counts;
}

cv::Mat lit_in_share(const FrameSamples& samples, Polarity polarity, int contrast, double share) {
    const cv::Mat1f counts = lit_counts(samples, polarity, contrast);
    // Dust that falls through one frame is no reason to hide a cell.
    const auto frames = static_cast<double>(samples.size());
    return counts >= std::min(frames, std::max(2.0, std::ceil(share * frames)));
}

/// The cells to hide, or an empty matrix where the frames differ in size, so that no mask could fit them all.
cv::Mat1b always_lit(const FrameSamples& pieces, const FrameSamples& empties, Polarity polarity,
                     int contrast) {
    const auto has_other_size = [&](const FrameSample& sample) { return sample.size != pieces.front().size; };
    if (std::ranges::any_of(pieces, has_other_size) || std::ranges::any_of(empties, has_other_size)) {
        return {};
    }
    cv::Mat1b hidden(pieces.front().cells.size(), 0);
    if (!empties.empty()) {
        hidden = lit_in_share(empties, polarity, contrast, 0.25);
    } else if (pieces.size() >= 10) {
        // Pieces may all pass the same spot, so without empty frames only what reaches the border, or never
        // moves, is a wall.
        hidden = reaching_the_border(lit_in_share(pieces, polarity, contrast, 0.95));
        hidden |= what_never_moves(lit_counts(pieces, polarity, contrast), pieces.size());
    }
    cv::dilate(hidden, hidden, cv::Mat());
    return hidden;
}

CameraView learn_view(const FrameSamples& pieces, const FrameSamples& empties, int step) {
    Threshold best;
    int noise = 0;
    for (const Channel channel : all<Channel>) {
        const Threshold next = find_threshold(channel, pieces, empties, [&](Polarity polarity) {
            return always_lit(pieces, empties, polarity, rough_contrast);
        });
        noise = std::max(noise, next.noise);
        if (next.merit > best.merit) best = next;
    }
    if (best.merit == 0) throw Error("no piece stands out from the background in these frames");
    CameraView view{best.sampling, std::min(best.contrast, 2 * noise)};
    view.sampling.step = step;
    const cv::Mat1b hidden = always_lit(pieces, empties, best.sampling.polarity,
                                        std::max(best.contrast * 3 / 4, std::min(best.contrast, noise)));
    if (!hidden.empty() && cv::countNonZero(hidden) > 0) {
        const cv::Mat kept = hidden == 0;
        if (cv::countNonZero(kept) == 0) {
            throw Error("the background is too uneven: no part of it stays clear of {}",
                        presence_rule(view.sampling));
        }
        view.mask.emplace(Size{kept.cols, kept.rows}, std::span(kept.datastart, kept.dataend), step);
    }
    return view;
}

}  // namespace

Each<Side, CameraView> learn_chute(std::span<const Bucket* const> pieces, const Bucket* empty) {
    const auto sides = pieces.front()->sides();
    Sampler sampler = sampler_for(*pieces.front());
    Each<Side, FrameSamples> without_pieces;
    if (empty != nullptr) {
        sampler.add(*empty, without_pieces);
        for (const Side side : sides) {
            drop_strays(without_pieces[side]);
            std::vector<Colour> backgrounds(without_pieces[side].size());
            std::ranges::transform(without_pieces[side], backgrounds.begin(), &FrameSample::background);
            sampler.backgrounds[side] = median_colour(backgrounds);
        }
    }
    Each<Side, FrameSamples> with_pieces;
    for (const Bucket* bucket : pieces) sampler.add(*bucket, with_pieces);

    Each<Side, CameraView> views;
    for (const Side side : sides) {
        views[side] = learn_view(with_pieces[side], without_pieces[side], sampler.step);
        views[side].background = sampler.backgrounds[side];
    }
    return views;
}

}  // namespace oresight::teach
