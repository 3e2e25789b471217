// The image stages of every back end against their definitions.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernels/cpu/cpu_backend.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/support/reference.hpp"

namespace oresight::test {
namespace {

/// Padded rows of noise, of black and white, or of a slope.
struct RandomImage {
    RandomImage(std::minstd_rand& random, Size size, int channels) : raster{nullptr, 0, size, channels} {
        raster.stride = raster.row_bytes() + random() % 3 * 5;
        bytes.resize(raster.stride * static_cast<std::size_t>(size.height - 1) + raster.row_bytes());
        std::ranges::generate(bytes, [&, pattern = random() % 3, place = 0U]() mutable {
            return pattern == 0   ? random()
                   : pattern == 1 ? 255 * (random() % 7 / 2 % 2)
                                  : ++place / 7 + random() % 40;
        });
        raster.first_row = bytes.data();
    }

    std::vector<std::uint8_t> bytes;
    Raster raster;
};

int largest_error(StageRunner& runner, const Stage& stage, const Raster& input) {
    const std::vector<std::uint8_t> right = reference(stage, input);
    std::vector<std::uint8_t> got(right.size(), 77);
    runner.run(stage, input, got);
    int largest = 0;
    for (std::size_t at = 0; at < got.size(); ++at) {
        largest = std::max(largest, std::abs(got[at] - right[at]));
    }
    return largest;
}

void expect_agreement(StageRunner& runner, Stage stage, int channels, std::span<const Size> sizes) {
    std::minstd_rand random(static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) + 1);
    for (const Size size : sizes) {
        auto* resize = std::get_if<Resize>(&stage);
        if (resize != nullptr) resize->size = sizes[random() % sizes.size()];
        ASSERT_LE(largest_error(runner, stage, RandomImage(random, size, channels).raster),
                  resize != nullptr ? 1 : 0)
            << "stage " << stage.index() << " on " << size.width << "x" << size.height << "x" << channels;
    }
}

/// Tiny ones, and those that end around a run's or a tile's seam.
std::vector<Size> awkward_sizes() {
    std::vector<Size> sizes{{max_frame_side, 3}, {3, max_frame_side}};
    for (const int width : {1, 2, 3, 5, 6, 16, 17, 170, 171, 172, 173, 342, 511, 512, 513, 514, 1025}) {
        for (const int height : {1, 2, 3, 31, 34, 65}) sizes.push_back({width, height});
    }
    return sizes;
}

class Filters : public testing::TestWithParam<FilterKind> {};

TEST_P(Filters, AreExactOnBothBackEndsAndInBothForms) {
    const auto cpu = make_cpu_backend();
    const auto device = best_opencl();
    for (const int size : {3, 5}) {
        for (const int channels : {1, 3}) {
            expect_agreement(*cpu->make_stage_runner(), Filter{GetParam(), size}, channels, awkward_sizes());
            expect_agreement(*device->make_stage_runner(), Filter{GetParam(), size}, channels,
                             awkward_sizes());
        }
        expect_agreement(*device->make_stage_runner(), Filter{GetParam(), size, Filter::Form::direct}, 3,
                         awkward_sizes());
    }
}

INSTANTIATE_TEST_SUITE_P(Stages, Filters,
                         testing::Values(FilterKind::box, FilterKind::gaussian, FilterKind::sobel),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST(Stages, BoxRoundsEverySumThatCanOccur) {
    for (const int size : {3, 5}) {
        // Each block of size x size pixels sums to one more than the block above it.
        const int taps = size * size;
        std::vector<std::uint8_t> bytes;
        for (int sum = 0; sum <= 255 * taps; ++sum) {
            for (int tap = 0; tap < taps; ++tap) {
                bytes.push_back(static_cast<std::uint8_t>((sum + tap) / taps));
            }
        }
        const Raster input{bytes.data(), static_cast<std::size_t>(size), {size, (255 * taps + 1) * size}, 1};
        for (const auto& backend : {make_cpu_backend(), best_opencl()}) {
            EXPECT_EQ(largest_error(*backend->make_stage_runner(), Filter{FilterKind::box, size}, input), 0);
        }
    }
}

TEST(Stages, EdgesAreExactAndResizeIsWithinOneLevel) {
    for (const auto& backend : {make_cpu_backend(), best_opencl()}) {
        const auto runner = backend->make_stage_runner();
        for (const int above : {0, 200, 1500}) expect_agreement(*runner, Edges{above}, 1, awkward_sizes());
        for (const int channels : {1, 3}) expect_agreement(*runner, Resize(), channels, awkward_sizes());
    }
}

using TunedStages = TuningTest;
INSTANTIATE_TEST_SUITE_P(OpenCl, TunedStages, TuningTest::every_tuning(), TuningTest::name);

TEST_P(TunedStages, AgreeWithTheirDefinitionsOnSmallFrames) {
    const std::array<Size, 3> sizes{{{1, 1}, {171, 5}, {7, 34}}};
    const auto backend = tuned_backend();
    const auto runner = backend->make_stage_runner();
    expect_agreement(*runner, Filter{FilterKind::gaussian, 5}, 3, sizes);
    expect_agreement(*runner, Edges(), 1, sizes);
    expect_agreement(*runner, Resize(), 3, sizes);
}

}  // namespace
}  // namespace oresight::test
