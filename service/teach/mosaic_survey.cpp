#include "service/teach/mosaic_survey.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/host.hpp"

namespace oresight::teach {
namespace {

using enum SingleChannel;

/// Red's place in a cell. Blue's is the opposite corner.
std::size_t place_of_red(SingleChannel pattern) {
    return static_cast<std::size_t>(std::ranges::find(bayer_patterns, pattern) - bayer_patterns.begin());
}

bool has_colour(const Payload& payload, Decoding decoding) try {
    decoding.single_channel.reset();
    decode(payload, decoding, allocate_pages);
    return true;
} catch (const FrameError&) {
    return false;
}

}  // namespace

SingleChannel with_red_and_blue_swapped(SingleChannel pattern) {
    return bayer_patterns.at(3 - place_of_red(pattern));
}

MosaicSurvey::MosaicSurvey(const Recording& recording, Side side, Decoding decoding, std::size_t most,
                           const std::function<void(Payload)>& also) {
    decoding = decoding.for_side(side);
    decoding.rescaling.reset();
    decoding.single_channel = grey;
    std::vector<std::uint8_t> mosaic;
    for (const std::size_t pair : recording.spread(most)) {
        try {
            const Payload payload = recording.frame(pair, side).fetch(allocate_pages);
            if (has_colour(payload, decoding)) return;
            const Picture picture = decode(payload, decoding, allocate_pages);
            const Size size = picture.view.size;
            mosaic.clear();
            for (int y = 0; y < size.height; ++y) {
                for (int x = 0; x < size.width; ++x) mosaic.push_back(picture.view.colour_at(x, y).green);
            }
            add(mosaic, size);
            if (also) also({.bytes = mosaic, .size = size, .stride = static_cast<std::size_t>(size.width)});
        } catch (const FrameError&) {
            continue;  // whoever judges the frames reports it
        }
    }
}

void MosaicSurvey::add(Bytes mosaic, Size size) {
    // Noise and texture cancel within a block, and a colour does not.
    constexpr int block = 16;
    has_frames_ = true;
    for (int top = 0; top + block <= size.height; top += block) {
        for (int left = 0; left + block <= size.width; left += block) {
            std::array<int, 4> sums{};
            for (int y = top; y < top + block; ++y) {
                for (int x = left; x < left + block; ++x) {
                    sums.at(static_cast<std::size_t>(y % 2 * 2 + x % 2)) +=
                        mosaic.begin()[y * size.width + x];
                }
            }
            differences_[0] += std::abs(sums[0] - sums[3]);
            differences_[1] += std::abs(sums[1] - sums[2]);
            std::ranges::transform(sums_, sums, sums_.begin(), std::plus());
        }
    }
}

bool MosaicSurvey::allows(SingleChannel pattern) const {
    if (pattern == grey) return true;
    const std::size_t greens = pattern == bayer_gr || pattern == bayer_gb ? 0 : 1;
    // In a grey picture, slanting edges part the two diagonals too, but they cancel over the whole of it.
    const double tilt = greens == 0 ? sums_[0] - sums_[3] : sums_[1] - sums_[2];
    return differences_.at(greens) <= 2 * differences_.at(1 - greens) ||
           std::abs(tilt) <= std::max(differences_.at(greens) / 4, sums_[0] / 50);
}

std::optional<std::array<SingleChannel, 2>> MosaicSurvey::candidates() const {
    if (allows(bayer_rg) == allows(bayer_gr)) return std::nullopt;
    return allows(bayer_rg) ? std::array{bayer_rg, bayer_bg} : std::array{bayer_gr, bayer_gb};
}

std::array<double, 3> MosaicSurvey::tint(SingleChannel pattern) const {
    const std::size_t red = place_of_red(pattern);
    const double green = (sums_.at(red ^ 1U) + sums_.at(red ^ 2U)) / 2;
    const double light = std::max(sums_.at(red) + green + sums_.at(3 - red), 1.0);
    return {sums_.at(red) / light, green / light, sums_.at(3 - red) / light};
}

Decoding with_bayer_patterns(Decoding decoding, const Recording& recording, std::vector<std::string>& notes) {
    constexpr std::size_t most_pairs = 24;
    if (decoding.single_channel == grey) return decoding;
    const auto require_fit = [](const MosaicSurvey& survey, SingleChannel pattern, Side side) {
        if (const auto fitting = survey.candidates(); fitting && !survey.allows(pattern)) {
            throw Error(
                "the {} camera's mosaic is not {}, but {} or {}; correct --{}single-channel, or leave it out",
                name_of(side), name_of(pattern), name_of(fitting->front()), name_of(fitting->back()),
                side == Side::back ? "back-" : "");
        }
    };
    const MosaicSurvey front(recording, Side::front, decoding, most_pairs);
    if (const auto fitting = front.candidates(); fitting && !decoding.single_channel) {
        decoding.single_channel = fitting->front();
        notes.push_back(
            fmt::format("the mosaic is {} or {}, which sort alike; if 'explain' shows red as blue, "
                        "teach with --single-channel {}",
                        name_of(fitting->front()), name_of(fitting->back()), name_of(fitting->back())));
    }
    if (!decoding.single_channel) {
        if (!front.has_frames()) return decoding;
        throw Error(
            "the frames have one channel, and no clear Bayer pattern; state it with --single-channel");
    }
    const SingleChannel pattern = *decoding.single_channel;
    require_fit(front, pattern, Side::front);
    if (recording.cameras() == 1 || !front.has_frames()) return decoding;

    const MosaicSurvey back(recording, Side::back, decoding, most_pairs);
    if (decoding.back_single_channel) {
        require_fit(back, *decoding.back_single_channel, Side::back);
        return decoding;
    }
    // Both cameras see the same pieces, so the right pattern gives them the same tint.
    const auto misfit = [&](SingleChannel tried) {
        const auto [red, green, blue] = back.tint(tried);
        const auto usual = front.tint(pattern);
        return back.allows(tried) ? std::hypot(red - usual[0], green - usual[1], blue - usual[2]) : INFINITY;
    };
    const SingleChannel best = std::ranges::min(bayer_patterns, {}, misfit);
    if (misfit(pattern) > 2 * misfit(best) + 0.02) {
        decoding.back_single_channel = best;
        notes.push_back(fmt::format("the back camera has another Bayer pattern, {}", name_of(best)));
    }
    return decoding;
}

}  // namespace oresight::teach
