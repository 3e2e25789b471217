// The planner against the simulated sorter's bins, on a simulated clock and with true verdicts.
#include <random>

#include "service/eject/dry_run.hpp"
#include "service/simulation/bins.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

class Sorting : public testing::Test {
protected:
    /// Five seconds of 2000 pieces each.
    Bins sort() {
        constexpr std::int64_t rows = 43'750;
        const SyntheticFeed feed({.size = size, .is_stream = true, .rows = rows});
        const bool is_stream = step == 0;
        const int rows_a_frame = is_stream ? size.height : step;
        Bins bins(machine, valves, some_time);
        eject::DryRun run(machine.geometry, nozzles,
                          [this](const eject::Pulse& pulse) { valves.open(pulse.nozzle, pulse.period); });
        std::minstd_rand random(3);
        Clock::time_point arrival;
        for (std::int64_t top = 0; top < rows; top += rows_a_frame) {
            auto pieces = std::make_shared<std::vector<Piece>>();
            for (const auto& piece : feed.pieces_from(top)) {
                if (piece.y >= 0 && piece.y < rows_a_frame) bins.add(piece, top);
                if (const auto seen = is_stream ? in_strip(piece) : in_frame(piece)) pieces->push_back(*seen);
            }
            const Seconds taken =
                static_cast<double>(top + (is_stream ? size.height : 0)) * machine.geometry.row_period();
            arrival = std::max(
                arrival, some_time + to_ticks(taken + jitter * std::uniform_real_distribution()(random)));
            Result result{.outcome = Verdict{.pieces = pieces}};
            run.add(result,
                    {size,
                     {arrival},
                     is_stream,
                     is_stream ? std::optional<std::uint64_t>(top / rows_a_frame) : std::nullopt},
                    arrival + 1ms);
            counted += std::ranges::count(*result.verdict()->pieces, false, &Piece::is_repeat);
        }
        run.run_until(Clock::time_point::max());
        bins.land_until(bins.end());
        return bins;
    }

    Mechanics machine{.geometry = {0.4, 0.4, 3.5}, .width = 2048, .distance_mm = 400, .valve_delay = 2ms};
    eject::NozzleSettings nozzles{.policy = {Decision::reject}, .count = 64, .distance_mm = 400, .lead = 2ms};
    Size size{2048, 32};
    /// Of area cameras.
    int step = 0;
    Seconds jitter{};
    ValveLog valves{64};
    std::int64_t counted = 0;

private:
    static Piece between_rows(const SyntheticFeed::TruePiece& piece, int top, int bottom) {
        return {.x = piece.x,
                .y = (top + bottom) / 2,
                .left = piece.x - piece.half_width,
                .top = top,
                .width = 2 * piece.half_width,
                .height = bottom - top,
                .area = static_cast<std::uint32_t>(piece.half_width * (bottom - top)),
                .is_cut = bottom - top < 2 * piece.half_height,
                .decision = piece.mineral == Mineral::fluorite ? Decision::accept : Decision::reject};
    }
    [[nodiscard]] std::optional<Piece> in_strip(const SyntheticFeed::TruePiece& piece) const {
        if (piece.y + piece.half_height > size.height) return std::nullopt;
        return between_rows(piece, piece.y - piece.half_height, piece.y + piece.half_height);
    }
    [[nodiscard]] std::optional<Piece> in_frame(const SyntheticFeed::TruePiece& piece) const {
        const int y = size.height - piece.y;
        return between_rows(piece, std::max(y - piece.half_height, 0),
                            std::min(y + piece.half_height, size.height));
    }
};

TEST_F(Sorting, AStreamSortsTrulyThroughJitter) {
    jitter = 5ms;
    const Bins bins = sort();
    EXPECT_GT(bins.waste().isolated.all, 3000);
    EXPECT_EQ(bins.waste().total().blown, bins.waste().total().all);
    EXPECT_TRUE(bins.sorts_truly());
}

TEST_F(Sorting, SoDoesFreeFallWithTheOreEjected) {
    machine.geometry.motion = Motion::fall;
    machine.ejects_ore = true;
    nozzles.policy.eject_on = Decision::accept;
    const Bins bins = sort();
    EXPECT_TRUE(bins.sorts_truly());
    EXPECT_EQ(bins.recovery(), 1);
}

TEST_F(Sorting, AWrongDistanceFails) {
    nozzles.distance_mm = 420;
    const Bins bins = sort();
    EXPECT_FALSE(bins.sorts_truly());
    EXPECT_LT(bins.purity(), 0.7);
}

TEST_F(Sorting, WideShotsCostOreUnlessNeighboursAreSpared) {
    nozzles.cover = 2;
    EXPECT_LT(sort().recovery(), 0.95);
    valves.close_all(some_time);
    nozzles.spares_neighbours = true;
    const Bins bins = sort();
    EXPECT_EQ(bins.recovery(), 1);
    EXPECT_TRUE(bins.sorts_truly());
}

TEST_F(Sorting, AreaCamerasCountEachPieceOnceHoweverTheirFramesOverlap) {
    size.height = 400;
    jitter = 300us;
    for (const int rows : {90, 250, 390, 400}) {
        step = rows;
        counted = 0;
        valves.close_all(some_time);
        const Bins bins = sort();
        EXPECT_TRUE(bins.sorts_truly()) << rows;
        EXPECT_EQ(counted, bins.ore().total().all + bins.waste().total().all) << rows;
    }
}

}  // namespace
}  // namespace oresight::test
