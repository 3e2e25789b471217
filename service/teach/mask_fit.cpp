#include "service/teach/mask_fit.hpp"

#include <algorithm>

#include "service/recipe/mask_picture.hpp"
#include "service/teach/frame_sample.hpp"

namespace oresight::teach {

MaskFit::MaskFit(Size frame, const Sampling& sampling)
    : frame_(frame),
      grid_(grid_size(frame, sampling.step)),
      sampling_(sampling),
      counts_(grid_.height, grid_.width, 0) {}

void MaskFit::add(const ImageView& view) {
    if (view.size != frame_) return;
    ++frames_;
    auto count = counts_.begin();
    for (int y = 0; y < frame_.height; y += sampling_.step) {
        for (int x = 0; x < frame_.width; x += sampling_.step, ++count) {
            if (sampling_.sets_cell(view.row(y)[x * bytes_per_pixel + sampling_.byte_in(view.order)])) {
                ++*count;
            }
        }
    }
}

std::optional<MaskFit::Effect> MaskFit::effect_of(const GreyPicture& mask, const cv::Mat1b& walls) const {
    if (mask.size != frame_ && mask.size != grid_) return std::nullopt;
    const int scale = mask.size == frame_ ? sampling_.step : 1;
    const cv::Mat1b is_steady = always_lit();
    Effect effect;
    for (int y = 0; y < grid_.height; ++y) {
        for (int x = 0; x < grid_.width; ++x) {
            const bool is_kept = mask.pixels.begin()[(std::ptrdiff_t{y} * mask.size.width + x) * scale] != 0;
            if (walls(y, x) != 0) ++(is_kept ? effect.kept_walls : effect.hidden_walls);
            if (is_steady(y, x) != 0) continue;
            (is_kept ? effect.kept_stones : effect.hidden_stones) += static_cast<std::size_t>(counts_(y, x));
        }
    }
    effect.kept_stones /= static_cast<std::size_t>(frames_);
    effect.hidden_stones /= static_cast<std::size_t>(frames_);
    return effect;
}

// A difference of a few cells may be chance.
bool MaskFit::is_far_less(std::size_t cells, std::size_t than) const {
    return cells * 3 + grid_.pixels() / 200 < than;
}

std::string MaskFit::advice(const Mask& mask, int rotation, Side side) const {
    const GreyPicture picture = picture_of(mask);
    if (std::ranges::min(picture.pixels) != 0) {
        return fmt::format("the {} mask hides nothing; paint what it should hide black, or leave it out",
                           name_of(side));
    }
    const auto evidence = [&](std::size_t then, std::size_t now) {
        return fmt::format("then keeps lit walls or hides stones in {} cells a frame, not {}", then, now);
    };
    const cv::Mat1b steady = always_lit();
    constexpr std::size_t does_not_fit = std::numeric_limits<std::size_t>::max();
    std::array<std::size_t, 4> wrong_cells{};
    for (std::size_t turns = 0; turns < wrong_cells.size(); ++turns) {
        const auto effect = effect_of(picture.turned_anticlockwise(90 * static_cast<int>(turns)), steady);
        wrong_cells.at(turns) = effect ? effect->misfit() : does_not_fit;
    }
    const auto* best = std::ranges::min_element(wrong_cells);
    const std::size_t now = wrong_cells.front();

    // Stones may all pass one spot, so only what reaches the border speaks against the mask itself.
    const auto effect = effect_of(picture, reaching_the_border(steady));
    if (effect && is_far_less(effect->inverted().misfit(), effect->misfit()) &&
        effect->inverted().misfit() < *best) {
        return fmt::format("the inverse of the {} mask fits far better, so swap its black and white: it {}",
                           name_of(side), evidence(effect->inverted().misfit(), effect->misfit()));
    }
    if (*best != does_not_fit && is_far_less(*best, now)) {
        return fmt::format("'mask_rotation: {}' fits far better than {}: the {} mask {}",
                           (rotation + 90 * (best - wrong_cells.begin())) % 360, rotation, name_of(side),
                           now == does_not_fit ? "then has the frames' shape" : evidence(*best, now));
    }
    if (effect && is_far_less(effect->kept_stones, effect->hidden_stones)) {
        return fmt::format("the {} mask hides most of the stones: {} cells a frame, and it keeps {}",
                           name_of(side), effect->hidden_stones, effect->kept_stones);
    }
    if (effect && frames_ > 1 && is_far_less(effect->hidden_walls, effect->kept_walls)) {
        return fmt::format(
            "the {} mask misses the lit walls: it keeps {} cells that are always lit, and hides {}",
            name_of(side), effect->kept_walls, effect->hidden_walls);
    }
    return {};
}

}  // namespace oresight::teach
