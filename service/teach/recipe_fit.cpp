#include "service/teach/recipe_fit.hpp"

#include <algorithm>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/stages.hpp"
#include "service/base/text.hpp"
#include "service/recipe/mask_picture.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t most_pairs = 64;

/// How often each cell of the presence grid was set, with no mask.
class Brightness {
public:
    Brightness(Size frame, const Sampling& sampling)
        : frame_(frame),
          grid_(grid_size(frame, sampling.step)),
          sampling_(sampling),
          counts_(grid_.pixels()) {}

    void add(const ImageView& view) {
        if (view.size != frame_) return;
        ++frames_;
        auto count = counts_.begin();
        for (int y = 0; y < frame_.height; y += sampling_.step) {
            for (int x = 0; x < frame_.width; x += sampling_.step, ++count) {
                const int value = view.row(y)[x * bytes_per_pixel + sampling_.byte_in(view.order)];
                if (sampling_.sets_cell(value)) ++*count;
            }
        }
    }

    /// The cells a frame that a mask gets wrong: lit walls that it keeps, and stones that it hides.
    /// Nothing where the mask has another size.
    [[nodiscard]] std::optional<std::size_t> misfit_of(const GreyPicture& mask) const {
        if (mask.size != frame_ && mask.size != grid_) return std::nullopt;
        const int scale = mask.size == frame_ ? sampling_.step : 1;
        std::size_t kept_walls = 0;
        std::size_t hidden_stones = 0;
        auto count = counts_.begin();
        for (int y = 0; y < grid_.height; ++y) {
            for (int x = 0; x < grid_.width; ++x, ++count) {
                const bool is_kept =
                    mask.pixels.begin()[(std::ptrdiff_t{y} * mask.size.width + x) * scale] != 0;
                const bool is_wall = *count * 10 >= frames_ * 9;
                if (is_kept && is_wall) ++kept_walls;
                if (!is_kept && !is_wall) hidden_stones += *count;
            }
        }
        return kept_walls + hidden_stones / frames_;
    }
    [[nodiscard]] std::size_t cells() const { return counts_.size(); }

private:
    Size frame_;
    Size grid_;
    Sampling sampling_;
    std::vector<std::size_t> counts_;
    std::size_t frames_ = 0;
};

std::optional<std::string> better_rotation(const Mask& mask, int rotation, const Brightness& brightness,
                                           Side side) {
    const GreyPicture picture = picture_of(mask);
    std::array<std::size_t, 4> wrong_cells{};
    constexpr std::size_t does_not_fit = std::numeric_limits<std::size_t>::max();
    for (std::size_t turns = 0; turns < wrong_cells.size(); ++turns) {
        const auto misfit = brightness.misfit_of(picture.turned_anticlockwise(90 * static_cast<int>(turns)));
        wrong_cells.at(turns) = misfit.value_or(does_not_fit);
    }
    const auto* best = std::ranges::min_element(wrong_cells);
    const std::size_t now = wrong_cells.front();
    // A difference of a few cells may be chance.
    if (*best == does_not_fit || *best * 3 + brightness.cells() / 200 >= now) return std::nullopt;
    return fmt::format(
        "'mask_rotation: {}' fits far better than {}: {}",
        (rotation + 90 * (best - wrong_cells.begin())) % 360, rotation,
        now == does_not_fit
            ? fmt::format("the {} mask then has the frames' shape", name_of(side))
            : fmt::format("the {} mask then keeps lit walls or hides stones in {} cells a frame, not {}",
                          name_of(side), *best, now));
}

SharedModel with_red_and_blue_swapped(const ColourCube& cube) {
    auto model = std::make_shared<Model>();
    cube.for_each([&](Colour colour) { model->cube.insert(colour.with_red_and_blue_swapped()); });
    return model;
}

std::string cube_advice(const LoadedRecipe& loaded, std::uint64_t as_stated, std::uint64_t swapped) {
    const std::string evidence = fmt::format("{} pixels count, not {}", swapped, as_stated);
    if (!loaded.unconfirmed_cube_order) {
        return "the cube fits far better with red and blue swapped, so its header may be wrong: " + evidence;
    }
    const ChannelOrder stated = *loaded.unconfirmed_cube_order;
    return fmt::format("'cube_order: {}' fits far better than {}: {}",
                       name_of(stated == ChannelOrder::rgb ? ChannelOrder::bgr : ChannelOrder::rgb),
                       name_of(stated), evidence);
}

}  // namespace

RecipeFit try_on_frames(const LoadedRecipe& loaded, const Recording& recording) {
    const Recipe& recipe = loaded.recipe;
    const auto unmasked = std::make_shared<Model>(Model{recipe.model->cube});
    const SharedModel swapped = with_red_and_blue_swapped(recipe.model->cube);
    const auto cpu = make_cpu_backend();
    const auto inspector = cpu->make_inspector();

    const std::vector<std::size_t> pairs = recording.spread(most_pairs);
    RecipeFit fit{.pairs_tried = pairs.size()};
    std::uint64_t sum_as_stated = 0;
    std::uint64_t sum_swapped = 0;
    for (const Side side : sides_of(recipe.cameras)) {
        std::optional<Brightness> brightness;
        std::vector<std::string> faults;
        std::vector<std::uint8_t> smooth;
        for (const std::size_t pair : pairs) {
            const Frame frame = recording.frame(pair, side);
            try {
                Picture picture =
                    decode(frame.fetch(allocate_pages), recipe.decoding_for(side), allocate_pages);
                if (const auto& filter = recipe.model->prefilter) {
                    picture.view = cpu::transformed(*filter, picture.view, smooth);
                }
                sum_as_stated += inspector->inspect({unmasked, Side::back, picture.view, Cores::idle}).sum;
                sum_swapped += inspector->inspect({swapped, Side::back, picture.view, Cores::idle}).sum;
                if (!brightness) brightness.emplace(picture.view.size, recipe.model->sampling);
                brightness->add(picture.view);
                recipe.require_fit(side, picture.view.size);
            } catch (const FrameError& error) {
                faults.push_back(fmt::format("{}: {}", frame.id, error.what()));
            }
        }
        if (!faults.empty()) {
            fit.warnings.push_back(fmt::format("{} of {} {} frames are faults, such as {}", faults.size(),
                                               fit.pairs_tried, name_of(side), faults.front()));
        }
        if (const auto& mask = recipe.model->mask(side); mask && brightness) {
            if (auto advice = better_rotation(*mask, loaded.mask_rotation, *brightness, side)) {
                fit.warnings.push_back(std::move(*advice));
            }
        }
    }
    if (sum_swapped > 4 * sum_as_stated + 50) {
        fit.warnings.push_back(cube_advice(loaded, sum_as_stated, sum_swapped));
    } else if (sum_as_stated == 0) {
        fit.warnings.emplace_back("no pixel of these frames counts, so they cannot confirm the cube");
    }
    return fit;
}

}  // namespace oresight::teach
