// Every back end against the plain reference. `--gtest_random_seed=N` draws other cases.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/mman.h>

#include <algorithm>
#include <random>
#include <thread>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/scratch_folder.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/random_case.hpp"
#include "tests/support/reference.hpp"

namespace oresight {

void PrintTo(const Measurement& measurement, std::ostream* out) {
    *out << "sum " << measurement.sum << ", area " << measurement.area << ", span " << measurement.span;
}

namespace test {
namespace {

/// A copy of `bytes` that touches an unreadable page at its start or at its end.
HostMemory beside_guard_page(std::span<const std::uint8_t> bytes, bool at_end) {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t usable = round_up(bytes.size(), page);
    const HostMemory pages = allocate_pages(usable + 2 * page);
    mprotect(pages.get(), page, PROT_NONE);
    mprotect(pages.get() + page + usable, page, PROT_NONE);
    std::uint8_t* start = pages.get() + page + (at_end ? usable - bytes.size() : 0);
    std::ranges::copy(bytes, start);
    return {pages, start};
}

HostMemory in_memory_of(Backend& backend, std::span<const std::uint8_t> bytes, std::size_t offset) {
    const HostMemory memory = backend.allocate(offset + bytes.size());
    std::ranges::copy(bytes, memory.get() + offset);
    return {memory, memory.get() + offset};
}

struct Cases {
    std::uint32_t count;
    int most_pixels;
    std::uint32_t first = 0;
    /// The cases take turns at these. Each size of table is a program that OpenCL has to compile.
    std::vector<std::optional<int>> classes{std::nullopt};
};

testing::AssertionResult is_right(const KernelOutput& got, const Inspection& inspection) {
    if (const Measurement right = reference(inspection); got.totals != right) {
        return testing::AssertionFailure()
               << testing::PrintToString(got.totals) << " instead of " << testing::PrintToString(right);
    }
    if (got.cells == (inspection.grid() ? reference_cells(inspection) : Cells())) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the cells differ";
}

void expect_agreement(Backend& backend, const Cases& cases) {
    const auto inspector = backend.make_inspector();
    const std::uint32_t first_seed =
        static_cast<std::uint32_t>(GTEST_FLAG_GET(random_seed)) * 10'000 + cases.first;
    std::uint32_t with_sum_and_span = 0;
    for (std::uint32_t seed = first_seed; seed < first_seed + cases.count; ++seed) {
        const RandomCase drawn(seed, cases.most_pixels, cases.classes[seed / 4 % cases.classes.size()]);
        const HostMemory memory = seed % 3 == 0 ? in_memory_of(backend, drawn.bytes(), seed % 17)
                                                : beside_guard_page(drawn.bytes(), seed % 3 == 1);
        Inspection inspection = drawn.inspection_at(memory.get());
        inspection.cores = seed % 4 == 0 ? Cores::one : Cores::idle;
        if (inspection.grid() && seed % 7 == 0) inspection.own_grid = CellGrid{.side = 1};
        Inspection other = inspection;
        other.side = inspection.side == Side::front ? Side::back : Side::front;
        other.frame = inspection.frame.upside_down();
        const bool is_alone = seed % 5 < 3;
        const auto [first, second] = is_alone ? std::array{inspector->inspect(inspection), KernelOutput()}
                                              : inspector->inspect_both(inspection, other);
        ASSERT_TRUE(is_right(first, inspection)) << drawn.description();
        ASSERT_TRUE(is_alone || is_right(second, other)) << drawn.description() << ", as a launch's second";
        with_sum_and_span += first.totals.sum > 0 && first.totals.span > 0 ? 1 : 0;
    }
    EXPECT_GT(with_sum_and_span, cases.count / 20) << "too many cases were blank";
}

void expect_right_swatches(Backend& backend, std::uint32_t cases, int most_pixels) {
    const auto inspector = backend.make_inspector();
    for (std::uint32_t seed = 0; seed < cases; ++seed) {
        const RandomCase drawn(seed, most_pixels, std::nullopt);
        const HostMemory memory = beside_guard_page(drawn.bytes(), seed % 2 == 1);
        Inspection inspection = drawn.inspection_at(memory.get());
        const int step = seed % 4 < 2 ? 2 : 4;
        const auto prefilter = inspection.model->prefilter;
        inspection.model = std::make_shared<Model>(Model{
            .sampling = {.step = step}, .prefilter = prefilter, .lists_cells = true, .takes_swatches = true});
        inspection.cores = Cores::idle;
        std::vector<std::uint8_t> smooth;
        const ImageView seen =
            prefilter ? reference_smoothed(*prefilter, inspection.frame, smooth) : inspection.frame;
        const Size grid = swatch_grid(seen.size, step);
        std::vector<Swatch> right;
        for (int y = 0; y < grid.height; ++y) {
            for (int x = 0; x < grid.width; ++x) right.push_back(swatch_at(seen, x, y, step));
        }
        ASSERT_TRUE(inspector->inspect(inspection).cells.swatches == Rows(right, grid))
            << drawn.description();
    }
}

void expect_full_frame_is_counted(Backend& backend, Size size) {
    auto model = std::make_shared<Model>();
    model->cube.insert({99, 99, 99});
    model->sampling.step = 1;
    const std::vector<std::uint8_t> bytes(size.pixels() * bytes_per_pixel, 99);
    const ImageView frame{bytes.data(), std::ptrdiff_t{size.width} * bytes_per_pixel, size};
    const auto width = static_cast<std::uint32_t>(size.width);
    const auto height = static_cast<std::uint32_t>(size.height);
    const Measurement right{(width - 2) * (height - 2), (width - 1) * (height - 1), height - 2};
    EXPECT_EQ(backend.make_inspector()->inspect({model, Side::front, frame, Cores::idle}).totals, right);
}

/// Dense noise under a mask gives every step of a tile work, so that each barrier has accesses to keep apart.
void expect_agreement_on_noise(Inspector& inspector, Size size, int step, std::optional<int> classes = {}) {
    std::minstd_rand random;
    const auto three_in_four = [&] { return random() % 4 != 0; };
    std::vector<std::uint8_t> kept(size.pixels());
    std::ranges::generate(kept, three_in_four);
    auto model = std::make_shared<Model>();
    model->cube.insert({99, 99, 99});
    model->sampling.step = step;
    model->front_mask.emplace(size, kept, step);
    model->lists_cells = classes.has_value();
    if (classes) model->classes.emplace(*classes).insert({99, 99, 99}, *classes - 1);
    std::vector<std::uint8_t> bytes(size.pixels() * bytes_per_pixel);
    for (auto pixel = bytes.begin(); pixel != bytes.end(); pixel += bytes_per_pixel) {
        std::fill_n(pixel, bytes_per_pixel, three_in_four() ? 99 : 0);
    }
    const Inspection inspection{
        model, Side::front, {bytes.data(), std::ptrdiff_t{size.width} * bytes_per_pixel, size}};
    const Measurement right = reference(inspection);
    ASSERT_GT(std::min(right.sum, right.area), 0U);
    EXPECT_TRUE(is_right(inspector.inspect(inspection), inspection)) << size.width << "x" << size.height;
}

TEST(CpuBackend, AgreesWithTheReferenceOnEveryInstructionSet) {
    for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
        hwy::SetSupportedTargetsForTest(left);
        const auto backend = make_cpu_backend(4);
        SCOPED_TRACE(backend->device());
        expect_agreement(*backend, {.count = 500, .most_pixels = 30'000});
        expect_agreement(*backend, {.count = 60, .most_pixels = 500'000, .first = 500});
        expect_agreement(*backend,
                         {.count = 200, .most_pixels = 20'000, .first = 600, .classes = {1, 2, 3, 4, 15}});
        expect_agreement(*backend,
                         {.count = 12, .most_pixels = 400'000, .first = 800, .classes = {1, 2, 15}});
        expect_right_swatches(*backend, 40, 200'000);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(Swatches, AreACellsMeanColourAndGrainFromItsMiddleRows) {
    std::array<std::uint8_t, std::size_t{4} * 4 * bytes_per_pixel> bytes{};
    for (std::size_t pixel = 4; pixel < 12; ++pixel) {
        std::ranges::copy(std::array{10, pixel % 2 == 0 ? 20 : 25, pixel < 8 ? 0 : 255},
                          &bytes.at(3 * pixel));
    }
    EXPECT_EQ(swatch_at({bytes.data(), 12, {4, 4}}, 0, 0, 4), (Swatch{10, 23, 128, 10}));
}

TEST(OpenClBackend, AgreesWithTheReferenceReadingInPlace) {
    expect_agreement(*best_opencl(), {.count = 800, .most_pixels = 100'000});
}

TEST(OpenClBackend, TakesTheRightSwatches) {
    for (const bool copies : {false, true}) {
        expect_right_swatches(*best_opencl({.always_copy = copies}), 60, 100'000);
    }
}

TEST(OpenClBackend, AgreesWithTheReferenceOnCopies) {
    expect_agreement(*best_opencl({.always_copy = true}),
                     {.count = 800, .most_pixels = 100'000, .first = 800});
}

using TunedInspection = TuningTest;
INSTANTIATE_TEST_SUITE_P(OpenCl, TunedInspection, TuningTest::every_tuning(), TuningTest::name);

TEST_P(TunedInspection, AgreesWithTheReferenceOnRandomFrames) {
    const auto first = 2'000 + 200 * static_cast<std::uint32_t>(GetParam());
    expect_agreement(*tuned_backend(), {.count = 200, .most_pixels = 100'000, .first = first});
}

TEST_P(TunedInspection, ListsTheReferencesCells) {
    const auto first = 3'000 + 200 * static_cast<std::uint32_t>(GetParam());
    const auto backend = tuned_backend();
    expect_agreement(*backend, {.count = 144, .most_pixels = 60'000, .first = first, .classes = {1, 3, 15}});
    // More counts than the first read has room for.
    expect_agreement_on_noise(*backend->make_inspector(), {2100, 70}, 1, 15);
}

TEST_P(TunedInspection, AgreesWithTheReferenceOnSmallFrames) {
    const auto backend = tuned_backend();
    const auto inspector = backend->make_inspector();
    // Two tiles down, of more runs than the largest group has items; two tiles across; and all rows sampled.
    expect_agreement_on_noise(*inspector, {835, 35}, 4);
    expect_agreement_on_noise(*inspector, {2070, 3}, 2);
    expect_agreement_on_noise(*inspector, {37, 34}, 1);
    expect_agreement_on_noise(*inspector, {530, 10}, 4, 4);
    // Odd layouts and sizes, for stray accesses.
    expect_right_swatches(*backend, 4, 400);
    const auto first = 100 + 19 * static_cast<std::uint32_t>(GetParam());
    expect_agreement(*backend, {.count = 19, .most_pixels = 400, .first = first});
}

TEST(Backends, CountTheWidestAndTheTallestFrame) {
    for (const auto& backend : {make_cpu_backend(3), best_opencl()}) {
        expect_full_frame_is_counted(*backend, {max_frame_side, 70});
        expect_full_frame_is_counted(*backend, {70, max_frame_side});
    }
}

TEST(Backends, ServeManyWorkersAtOnce) {
    for (const auto& backend : {make_cpu_backend(3), best_opencl()}) {
        std::vector<std::jthread> workers;
        for (std::uint32_t worker = 0; worker < 4; ++worker) {
            workers.emplace_back([&, worker] { expect_agreement(*backend, {60, 300'000, worker * 60}); });
        }
    }
}

TEST(ProgramCache, IsRebuiltWhenDamaged) {
    const ScratchFolder cache;
    best_opencl({.cache = cache.path()});
    const auto program = std::filesystem::directory_iterator(cache.path())->path();
    const auto whole = std::filesystem::file_size(program);
    std::filesystem::resize_file(program, whole / 2);
    best_opencl({.cache = cache.path()});
    EXPECT_GT(std::filesystem::file_size(program), whole / 2);

    const auto written = std::filesystem::last_write_time(program);
    expect_agreement(*best_opencl({.cache = cache.path()}), {.count = 40, .most_pixels = 10'000});
    EXPECT_EQ(std::filesystem::last_write_time(program), written);
}

}  // namespace
}  // namespace test
}  // namespace oresight
