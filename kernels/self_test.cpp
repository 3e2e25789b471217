#include "kernels/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "kernels/cpu/cpu_backend.hpp"

namespace oresight {
namespace {

constexpr Colour ore{200, 120, 60};
constexpr Colour other_ore{110, 90, 110};

struct Trial {
    Size size;
    Sampling sampling;
    bool is_bottom_up = false;
    ChannelOrder order = ChannelOrder::bgr;
    /// Such a mask also leaves the sums alone.
    bool has_grid_mask = false;
    std::optional<BayerPattern> bayer;
};

/// Few interpolated or smoothed colours are those that were painted, so half of all near their mean are
/// listed.
void list_blends(ColourCube& cube, const Trial& trial, std::minstd_rand& random) {
    const Colour in_bgr = trial.bayer ? Colour{112, 112, 112} : Colour{152, 96, 59};
    const Colour mean = trial.order == ChannelOrder::bgr ? in_bgr : in_bgr.with_red_and_blue_swapped();
    const auto near = [&](unsigned level) { return static_cast<std::uint8_t>(level - 32 + random() % 64); };
    for (int added = 0; added < 200'000; ++added) {
        cube.insert({near(mean.blue), near(mean.green), near(mean.red)});
    }
}

SharedModel model_for(const Trial& trial, const Model& like, std::minstd_rand& random) {
    auto model = std::make_shared<Model>(Model{.sampling = trial.sampling,
                                               .prefilter = like.prefilter,
                                               .lists_cells = like.lists_cells,
                                               .mirrors_back = true,
                                               .takes_swatches = like.takes_swatches});
    if (like.takes_swatches) {
        model->sampling.step = std::clamp(trial.sampling.step, 2, 4);
        return model;
    }
    model->cube.insert(trial.order == ChannelOrder::bgr ? ore : ore.with_red_and_blue_swapped());
    model->cube.insert({0, 0, 1});  // puts the background inside the bounding box
    if (trial.bayer || like.prefilter) list_blends(model->cube, trial, random);
    if (like.classes) {
        const int last = like.class_count() - 1;
        model->cube.insert(other_ore);
        model->classes.emplace(like.class_count());
        model->cube.for_each(
            [&](Colour colour) { model->classes->insert(colour, colour.green % 4 == 2 ? last : 0); });
    }
    const Size mask_size = trial.has_grid_mask ? grid_size(trial.size, trial.sampling.step) : trial.size;
    std::vector<std::uint8_t> kept(mask_size.pixels());
    std::ranges::generate(kept, [&] { return random() % 8 != 0; });
    model->front_mask.emplace(mask_size, kept, trial.sampling.step);
    std::ranges::reverse(kept);
    model->back_mask.emplace(mask_size, kept, trial.sampling.step);
    model->mask_sums = !trial.has_grid_mask;
    return model;
}

void paint(std::span<std::uint8_t> bytes, std::minstd_rand& random) {
    for (std::size_t at = 0; at < bytes.size(); at += bytes_per_pixel) {
        const Colour colour = std::array{ore, ore, ore, ore, other_ore, Colour{5, 5, 5}}.at(random() % 6);
        std::ranges::copy(std::array{colour.blue, colour.green, colour.red}, &bytes[at]);
    }
}

ImageView view_of(const std::uint8_t* bytes, const Trial& trial) {
    const ImageView top_down{bytes, std::ptrdiff_t{trial.size.width} * bytes_per_pixel, trial.size,
                             trial.order, trial.bayer};
    return trial.is_bottom_up ? top_down.upside_down() : top_down;
}

void require_agreement(const KernelOutput& got, const KernelOutput& right) {
    if (got.totals != right.totals) {
        throw DeviceError(fmt::format(
            "it failed the self-test: sum {}, area {}, span {} instead of {}, {}, {}", got.totals.sum,
            got.totals.area, got.totals.span, right.totals.sum, right.totals.area, right.totals.span));
    }
    if (got.cells != right.cells) throw DeviceError("it failed the self-test of pieces and classes");
}

}  // namespace

void self_test(Backend& backend, const Model& like) {
    const auto cpu = make_cpu_backend(1);
    const auto judge = cpu->make_inspector();
    const auto candidate = backend.make_inspector();
    std::minstd_rand random;

    // The first is wider than a tile, and the second has a span over 255.
    for (const Trial& trial :
         {Trial{{2064, 36}, {}}, Trial{{21, 300}, {.step = 1}, true},
          Trial{{99, 70}, {Channel::red, Polarity::below, 99, 2}, false, ChannelOrder::rgb, true},
          Trial{{130, 99}, {.channel = Channel::green, .step = 8}},
          Trial{.size = {131, 40}, .sampling = {.threshold = 99}, .bayer = BayerPattern{1, 0}}}) {
        const SharedModel model = model_for(trial, like, random);
        const std::size_t bytes = trial.size.pixels() * bytes_per_pixel;
        const std::array memory{backend.allocate(bytes), cpu->allocate(bytes)};
        const auto painted = [&](std::size_t buffer, Side side) {
            paint({memory.at(buffer).get(), bytes}, random);
            return Inspection{model, side, view_of(memory.at(buffer).get(), trial)};
        };
        const Inspection alone = painted(0, Side::front);
        require_agreement(candidate->inspect(alone), judge->inspect(alone));
        // They are painted anew each time, since a device that reads in place might keep a stale copy.
        for (const auto& sides : {std::pair(Side::front, Side::back), std::pair(Side::back, Side::front)}) {
            const Inspection first = painted(0, sides.first);
            const Inspection second = painted(1, sides.second);
            const auto [of_first, of_second] = candidate->inspect_both(first, second);
            require_agreement(of_first, judge->inspect(first));
            require_agreement(of_second, judge->inspect(second));
        }
    }
}

}  // namespace oresight
