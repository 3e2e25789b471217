// Pieces and streams against the plain reference. `--gtest_random_seed=N` draws other cases.

#include <gmock/gmock.h>

#include <random>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/pieces/counting_finder.hpp"
#include "service/pieces/stream.hpp"
#include "service/pipeline/strip_order.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/support/reference.hpp"

namespace oresight {

void PrintTo(const Piece& piece, std::ostream* out) {
    *out << fmt::format("{}x{} at {},{} around {},{}: area {}, sums {} and {}, cut {}", piece.width,
                        piece.height, piece.left, piece.top, piece.x, piece.y, piece.area, piece.sum_front,
                        piece.sum_back, piece.is_cut);
}

namespace test {
namespace {

enum class Shape { spiral, comb, checkerboard, noise, blobs };

/// A recipe with pieces, and a tall picture for each camera.
class Scene {
public:
    Scene(std::uint32_t seed, bool is_stream, std::optional<int> rows = {}) : random_(seed) {
        const int step = 1 << between(0, 3);
        const bool is_mosaic = is_stream && seed % 5 == 0;
        format_ = is_mosaic ? PayloadFormat::bayer_gr8 : PayloadFormat::bgr8;
        unit = std::max(step, is_mosaic ? 4 : 1);
        size = {between(3, 60) * step + between(0, 7), rows.value_or(unit * between(1, 70))};
        if (seed % 11 == 0) size.width += 2040;
        if (!is_stream) size.height += between(0, 7);
        recipe = draw_recipe(step, is_stream);
        const auto shape = static_cast<Shape>(seed % 7 % 5);
        for (const Side side : both_sides) paint(side, side == Side::front ? shape : Shape::noise);
    }

    int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

    [[nodiscard]] Picture rows_of(Side side, int first, int count) const {
        const std::size_t stride = bytes_[side].size() / static_cast<std::size_t>(size.height);
        const Bytes bytes =
            Bytes(bytes_[side])
                .subspan(stride * static_cast<std::size_t>(first), stride * static_cast<std::size_t>(count));
        return decode({nullptr, bytes, format_, {size.width, count}, stride}, {}, allocate_pages);
    }

    [[nodiscard]] std::vector<Piece> right_pieces() const {
        const Picture front = rows_of(Side::front, 0, size.height);
        const Picture back = rows_of(Side::back, 0, size.height);
        const PieceSettings& rules = recipe->pieces.value();
        return reference_pieces({recipe->model, Side::front, front.view},
                                recipe->cameras > 1
                                    ? std::optional<Inspection>({recipe->model, Side::back, back.view})
                                    : std::nullopt,
                                {rules.back_right, rules.back_down, rules.area_above});
    }

    Size size;
    /// A strip's height is a multiple of this.
    int unit;
    SharedRecipe recipe;

private:
    static Colour ore(int number) { return {static_cast<std::uint8_t>(200 + number), 200, 200}; }

    SharedRecipe draw_recipe(int step, bool is_stream) {
        const auto model = std::make_shared<Model>();
        model->sampling = {.threshold = 60, .step = step};
        model->lists_cells = true;
        model->mirrors_back = between(0, 1) == 1;
        model->classes.emplace(most_classes);
        // Wide, so that smoothed and interpolated pixels are hits too.
        for (std::uint8_t blue = 190; blue < 220; ++blue) {
            for (int rest = 0; rest < 30 * 30; ++rest) {
                const Colour colour{blue, static_cast<std::uint8_t>(190 + rest / 30),
                                    static_cast<std::uint8_t>(190 + rest % 30)};
                model->cube.insert(colour);
                model->classes->insert(colour, (blue + rest) % most_classes);
            }
        }
        if (between(0, 3) == 0) model->prefilter = {FilterKind::gaussian, between(0, 1) == 0 ? 3 : 5};
        if (between(0, 3) == 0) {
            std::vector<std::uint8_t> kept(static_cast<std::size_t>(size.width), 1);
            kept.begin()[between(0, size.width - 1)] = 0;
            model->front_mask.emplace(Size{size.width, 1}, kept, step);
        }
        Recipe drawn{.model = model, .cameras = between(0, 4) == 0 ? 1 : 2};
        drawn.pieces = {.area_above = static_cast<std::uint32_t>(between(0, 3)), .is_stream = is_stream};
        if (drawn.cameras > 1 && between(0, 1) == 0) {
            drawn.pieces->back_right = step * between(-9, 9);
            drawn.pieces->back_down = step * between(-20, 20);
        }
        return std::make_shared<Recipe>(drawn);
    }

    /// In blocks of two or three cells, of which erosion leaves one or two.
    bool is_lit(Shape shape, int x, int y, Size blocks) {
        const int ring = std::min({x, y, blocks.width - 1 - x, blocks.height - 1 - y});
        switch (shape) {
            case Shape::spiral: return (ring % 2 == 0) != (x == ring && y == ring + 1);
            case Shape::comb: return x % 2 == 0 || y % 9 == 8 - x / 20 % 2;
            case Shape::checkerboard: return (x + y) % 2 == 0;
            case Shape::noise: return between(0, 9) < 6;
            case Shape::blobs: return std::sin(x * 0.9 + y * 0.2) + std::sin(y * 0.7 - x * 0.3) > 0.4;
        }
        return false;
    }

    void paint(Side side, Shape shape) {
        const int block = recipe->model->sampling.step * between(2, 3);
        const Size blocks = grid_size(size, block);
        std::vector<bool> lit;
        for (int y = 0; y < blocks.height; ++y) {
            for (int x = 0; x < blocks.width; ++x) lit.push_back(is_lit(shape, x, y, blocks));
        }
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const Colour colour = !lit.begin()[y / block * blocks.width + x / block] ? Colour{}
                                      : between(0, 30) == 0                              ? Colour{99, 99, 99}
                                                            : ore(between(0, 14));
                bytes_[side].push_back(colour.blue);
                if (format_ == PayloadFormat::bgr8) {
                    bytes_[side].insert(bytes_[side].end(), {colour.green, colour.red});
                }
            }
        }
    }

    std::mt19937 random_;
    PayloadFormat format_;
    Each<Side, std::vector<std::uint8_t>> bytes_;
};

std::uint32_t seed_for(std::uint32_t number) {
    return static_cast<std::uint32_t>(GTEST_FLAG_GET(random_seed)) * 10'000 + number;
}

std::vector<Piece> unjudged(std::vector<Piece> pieces) {
    for (Piece& piece : pieces) {
        piece.surface = 0;
        piece.decision = Decision::empty;
    }
    return pieces;
}

TEST(Pieces, AreThoseOfTheReferenceOnBothBackEnds) {
    const auto cpu = make_cpu_backend(3);
    const auto opencl = best_opencl();
    const std::array inspectors{cpu->make_inspector(), opencl->make_inspector()};
    std::size_t with_both_sums = 0;
    for (std::uint32_t number = 0; number < 120; ++number) {
        const Scene scene(seed_for(number), false);
        const std::vector<Piece> right = scene.right_pieces();
        with_both_sums += std::ranges::any_of(
                              right, [](const Piece& piece) { return piece.sum_front * piece.sum_back > 0; })
                              ? 1U
                              : 0U;
        for (const auto& inspector : inspectors) {
            Each<Side, Inspected> seen;
            for (const Side side : sides_of(scene.recipe->cameras)) {
                seen[side] = {
                    inspector->inspect({scene.recipe->model, side,
                                        scene.rows_of(side, 0, scene.size.height).view, Cores::idle})};
            }
            const Verdict verdict =
                judge_frame(*scene.recipe, scene.size, seen[Side::front], seen[Side::back]);
            ASSERT_EQ(unjudged(*verdict.pieces), right) << "seed " << seed_for(number);
        }
    }
    EXPECT_GT(with_both_sums, 40);
}

/// With their rows counted from the picture's top.
std::vector<Piece> streamed(Scene& scene, int most_units) {
    const auto cpu = make_cpu_backend(1);
    const auto inspector = cpu->make_inspector();
    PieceStream stream(scene.recipe, scene.size, *inspector);
    std::vector<Piece> pieces;
    Each<Side, SharedRows> above;
    int top = 0;
    const auto collect = [&](const std::vector<Piece>& found) {
        for (Piece piece : found) {
            piece.top += top;
            piece.y += top;
            pieces.push_back(piece);
        }
    };
    for (int height = 0; top + height < scene.size.height;) {
        top += height;
        height = std::min(scene.unit * scene.between(1, most_units), scene.size.height - top);
        Each<Side, std::optional<StripEnds>> ends;
        Each<Side, Inspected> alone;
        Strip strip;
        for (const Side side : sides_of(scene.recipe->cameras)) {
            const Picture picture = scene.rows_of(side, top, height);
            alone[side] = {inspector->inspect({scene.recipe->model, side, picture.view})};
            strip[side] = {&ends[side].emplace(picture, *scene.recipe->model), &alone[side].cells};
            ends[side]->inspect_seam(above[side], scene.recipe->model, side, *inspector);
            // Now and then the guess is wrong, as where one worker overtakes another.
            if (scene.between(0, 3) > 0) above[side] = ends[side]->last;
        }
        collect(stream.add(strip));
    }
    collect(stream.close());
    return pieces;
}

TEST(Streams, GiveThePiecesOfTheTallPictureHoweverItIsCut) {
    std::size_t pieces = 0;
    for (std::uint32_t number = 0; number < 120; ++number) {
        Scene scene(seed_for(number), true);
        const std::vector<Piece> right = scene.right_pieces();
        pieces += right.size();
        for (const int most_units : {1, 4, 40}) {
            ASSERT_EQ(streamed(scene, most_units), right)
                << "seed " << seed_for(number) << ", " << most_units;
        }
    }
    EXPECT_GT(pieces, 1000);
}

TEST(StripOrder, UndoesOvertakingAndFaultsAStripThatComesTooLate) {
    const auto treatment = std::make_shared<Treatment>(
        Treatment{std::make_shared<Recipe>(Recipe{.pieces = PieceSettings{.is_stream = true}})});
    StripOrder order({.longest_hold = Milliseconds(50), .memory = Milliseconds(1000)});
    Clock::time_point now;
    std::string left;
    std::uint32_t sum = 0;
    const auto finding_for = [&](int id) {
        return id == 300 ? Finding{Fault()} : Finding{Engine::Measured{{KernelOutput{{sum}}}}};
    };
    const auto after = [&](int ms, const std::vector<int>& ids) {
        now += Milliseconds(ms);
        for (const int id : ids) {
            order.add(
                {{std::make_shared<Half>(Half{{.id = fmt::format("s{}", id)}, treatment, finding_for(id)})}},
                now);
        }
        while (const auto pair = order.take(now)) {
            left += pair->any_half().frame.id + (pair->fault ? "! " : " ");
        }
        return std::exchange(left, "");
    };
    EXPECT_EQ(after(0, {7, 9, 10}), "s7 ");
    EXPECT_EQ(after(49, {8, 12}), "s8 s9 s10 ");
    EXPECT_EQ(after(50, {}), "s12 ");
    EXPECT_EQ(after(1, {11, 13}), "s11! s13 ");
    EXPECT_EQ(after(1, {15, 1, 2}), "s15 s1 s2 ");
    // Neither a stray fault nor strips that are sent again move its place, but new pictures do.
    EXPECT_EQ(after(1, {300, 3, 2, 3, 4}), "s300 s3 s2! s3! s4 ");
    sum = 1;
    EXPECT_EQ(after(1, {2, 3}), "s2 s3 ");
}

TEST(Labeller, CutsWhatNeverEndsAndLosesNoCell) {
    const Recipe recipe{.model = std::make_shared<Model>(), .pieces = PieceSettings{.is_stream = true}};
    CountingFinder labeller(recipe, 100);
    const std::array wall{oresight::Run{3, 5}};
    labeller.add_row({}, {}, {});
    for (int row = 0; row < 2048; ++row) labeller.add_row(wall, {}, {});
    labeller.add_row({}, {}, {});
    EXPECT_THAT(labeller.take(0), testing::ElementsAre(testing::Field(&Piece::is_cut, false)));
    EXPECT_FALSE(labeller.take_overlong());

    for (int row = 0; row < 5000; ++row) labeller.add_row(wall, {}, {});
    labeller.add_row({}, {}, {});
    std::vector<std::pair<int, bool>> parts;
    for (const Piece& piece : labeller.take(0)) parts.emplace_back(piece.height, piece.is_cut);
    EXPECT_THAT(parts,
                testing::ElementsAre(std::pair(8192, true), std::pair(8192, true), std::pair(3616, true)));
    EXPECT_TRUE(labeller.take_overlong());
}

}  // namespace
}  // namespace test
}  // namespace oresight
