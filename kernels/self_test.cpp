#include "kernels/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/stages.hpp"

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

/// With `classes`, it lists cells.
SharedModel model_for(const Trial& trial, std::optional<int> classes, std::minstd_rand& random) {
    auto model = std::make_shared<Model>();
    model->cube.insert(trial.order == ChannelOrder::bgr ? ore : ore.with_red_and_blue_swapped());
    model->cube.insert({0, 0, 1});  // puts the background inside the bounding box
    // Few of a mosaic's interpolated colours are those that were painted.
    for (int added = 0; trial.bayer && added < 200'000; ++added) {
        const auto level = [&] { return static_cast<std::uint8_t>(80 + random() % 64); };
        model->cube.insert({level(), level(), level()});
    }
    model->sampling = trial.sampling;
    model->lists_cells = model->mirrors_back = classes.has_value();
    if (classes > 1) {
        model->cube.insert(other_ore);
        model->classes.emplace(*classes);
        model->cube.for_each(
            [&](Colour colour) { model->classes->insert(colour, colour == other_ore ? *classes - 1 : 0); });
    }
    const Size mask_size = trial.has_grid_mask ? grid_size(trial.size, trial.sampling.step) : trial.size;
    std::vector<std::uint8_t> kept(mask_size.pixels());
    std::ranges::generate(kept, [&] { return random() % 8 != 0; });
    model->front_mask.emplace(mask_size, kept, trial.sampling.step);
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

}  // namespace

void self_test(Backend& backend, std::optional<int> classes) {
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
        const SharedModel model = model_for(trial, classes, random);
        const std::size_t bytes = trial.size.pixels() * bytes_per_pixel;
        // Each buffer is painted twice, since a device that reads in place might keep a stale copy.
        for (const HostMemory& memory : {backend.allocate(bytes), cpu->allocate(bytes)}) {
            for (const Side side : {Side::back, Side::front}) {
                paint({memory.get(), bytes}, random);
                const Inspection inspection{model, side, view_of(memory.get(), trial)};
                const Measurement right = judge->inspect(inspection);
                if (const Measurement got = candidate->inspect(inspection); got != right) {
                    throw DeviceError(
                        fmt::format("it failed the self-test: sum {}, area {}, span {} instead of {}, {}, {}",
                                    got.sum, got.area, got.span, right.sum, right.area, right.span));
                }
                if (classes && candidate->take_cells() != judge->take_cells()) {
                    throw DeviceError("it failed the self-test of pieces and classes");
                }
            }
        }
    }
}

void self_test_of_swatches(Backend& backend) {
    const auto cpu = make_cpu_backend(1);
    std::minstd_rand random;
    for (const Trial& trial : {Trial{{403, 70}, {}}, Trial{{99, 35}, {.step = 2}, true, ChannelOrder::rgb},
                               Trial{.size = {99, 35}, .bayer = BayerPattern{0, 1}}}) {
        const std::size_t bytes = trial.size.pixels() * bytes_per_pixel;
        const HostMemory memory = backend.allocate(bytes);
        paint({memory.get(), bytes}, random);
        const auto model = std::make_shared<Model>(
            Model{.sampling = trial.sampling, .lists_cells = true, .takes_swatches = true});
        const auto taken_by = [&](Backend& taker) {
            const auto inspector = taker.make_inspector();
            inspector->inspect({model, Side::front, view_of(memory.get(), trial)});
            return inspector->take_cells();
        };
        if (taken_by(backend) != taken_by(*cpu)) throw DeviceError("it failed the self-test of swatches");
    }
}

void self_test(Backend& backend, const Filter& filter) {
    constexpr Size size{401, 70};  // several tiles, and a last run that is short
    std::vector<std::uint8_t> noise(size.pixels() * bytes_per_pixel);
    std::ranges::generate(noise, std::minstd_rand());
    const Raster input{noise.data(), std::size_t{size.width} * bytes_per_pixel, size};
    std::vector<std::uint8_t> right(noise.size());
    std::vector<std::uint8_t> got(noise.size());
    cpu::run_stage(filter, input, right);
    backend.make_stage_runner()->run(filter, input, got);
    if (got != right) throw DeviceError("it failed the self-test of the recipe's prefilter");

    const auto model =
        std::make_shared<Model>(Model{.sampling = {.threshold = 120, .step = 1}, .prefilter = filter});
    const Inspection of_mosaic{
        model, Side::front, {noise.data(), size.width, size, ChannelOrder::bgr, BayerPattern()}};
    if (backend.make_inspector()->inspect(of_mosaic) !=
        make_cpu_backend(1)->make_inspector()->inspect(of_mosaic)) {
        throw DeviceError("it failed the self-test of the recipe's prefilter on a mosaic");
    }
}

}  // namespace oresight
