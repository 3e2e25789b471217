#include "service/health/monitor.hpp"

#include <random>

#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

using enum Side;
using health::Outline;

/// A synthetic stone as an ellipse on the grid of probes.
struct Stone {
    double x = 0, y = 0, width = 0, height = 0;

    [[nodiscard]] Outline outline() const {
        Outline rows{};
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (unsigned column = 0; column < rows.size(); ++column) {
                if (std::hypot((column - x) / width, (static_cast<double>(row) - y) / height) < 1) {
                    rows[row] |= 1U << column;
                }
            }
        }
        return rows;
    }
};

class LaneMonitor : public testing::Test {
protected:
    double between(double least, double most) { return std::uniform_real_distribution(least, most)(random); }
    /// One trigger in four has none.
    Stone any_stone() {
        return {between(8, 24), random() % 4 == 0 ? -99 : between(8, 24), between(2, 7), between(2, 7)};
    }
    /// Mirrored, shifted and smaller, and the stone has turned a little.
    Stone from_behind(const Stone& stone) {
        return {29 - stone.x + between(-0.5, 0.5), stone.y + 2, stone.width * between(0.75, 0.95),
                stone.height * between(0.75, 0.95)};
    }

    /// Returns the alarm that makes it suspect.
    std::string_view judge(const Stone& seen_front, const Stone& seen_back, Clock::duration gap = {}) {
        Outline with_wall = seen_back.outline();
        for (std::uint32_t& row : with_wall) row |= 3U;
        const Result result;
        health::Monitor::Outcome outcome{result, recipe->model.get(), now};
        outcome.frames[front] = {now, seen_front.outline()};
        outcome.frames[back] = {now + gap, with_wall};
        return monitor.note(outcome, now);
    }
    std::string_view fault(FaultCode code, std::optional<Side> usable) {
        const Result result{.outcome = Fault{code}};
        health::Monitor::Outcome outcome{result, recipe->model.get(), now};
        if (usable) outcome.frames[*usable].emplace();
        return monitor.note(outcome, now);
    }
    /// How many of the pairs are suspect.
    int run(int pairs, const std::function<std::string_view()>& next_pair) {
        int suspect = 0;
        for (; pairs > 0; --pairs, now += period) suspect += next_pair().empty() ? 0 : 1;
        return suspect;
    }
    int run_in_step(int pairs) {
        return run(pairs, [this] {
            const Stone stone = any_stone();
            return judge(stone, from_behind(stone));
        });
    }
    int run_out_of_step(int pairs) {
        return run(pairs, [this, stone = any_stone()]() mutable {
            const Stone before = std::exchange(stone, any_stone());
            return judge(stone, from_behind(before));
        });
    }

    std::mt19937 random;
    Clock::time_point now = some_time;
    Clock::duration period = 50ms;
    Alarms alarms;
    SharedRecipe recipe = std::make_shared<Recipe>(Recipe{.model = std::make_shared<Model>()});
    /// Odd pairs and mixed ones also show a stone in one camera alone.
    health::Settings settings = [] {
        health::Settings own;
        own.ignored[health::Ailment::pieces_missed] = true;
        return own;
    }();
    health::Monitor monitor{settings, {"main"}, recipe, alarms, now};
};

TEST_F(LaneMonitor, OutlinesAloneShowMixedPairsSoonAndTheirEnd) {
    int within_ten = 0;
    for (int round = 0; round < 100; ++round) {
        monitor.start_over(recipe, {});
        ASSERT_EQ(run_in_step(100), 0);
        within_ten += run_out_of_step(10) > 0 ? 1 : 0;
        run_out_of_step(15);
        ASSERT_EQ(run_out_of_step(100), 100);
        run_in_step(40);
        ASSERT_THAT(names_of_active(alarms), IsEmpty());
    }
    EXPECT_GE(within_ten, 90) << "two empty frames show nothing, so a few take longer";
}

TEST_F(LaneMonitor, BothSignsTogetherMakePairsSuspectBeforeTheAlarm) {
    int trusted = 0;
    for (int round = 0; round < 100; ++round) {
        monitor.start_over(recipe, {});
        ASSERT_EQ(run_in_step(100), 0);
        trusted += 20 - run(20, [this, stone = any_stone()]() mutable {
                       const Stone next = any_stone();
                       return judge(next, from_behind(std::exchange(stone, next)), -50ms);
                   });
    }
    fmt::print("{} mixed pairs were trusted in 100 jumps\n", trusted);
    EXPECT_LT(trusted, 250);
}

TEST_F(LaneMonitor, WhatItHasLearnedOfOutlinesCarriesOver) {
    run_in_step(100);
    monitor.start_over(recipe, monitor.learned());
    EXPECT_GT(run_out_of_step(15), 0);
    monitor.start_over(recipe, {});
    EXPECT_EQ(run_out_of_step(100), 0);
}

TEST_F(LaneMonitor, FiftyThousandPairsWithJitterAndBurstsRaiseNothing) {
    for (const bool do_sides_agree : {true, false}) {
        monitor.start_over(recipe, {});
        Clock::duration delay{};
        const int suspect = run(50'000, [&] {
            // One camera's link stalls now and then, and catches up at twice the rate.
            delay = random() % 200 == 0 ? Milliseconds(random() % 1500)
                                        : std::max<Clock::duration>(delay - 25ms, {});
            if (random() % 300 == 0) now += Milliseconds(random() % 5000);
            now += Milliseconds(random() % 20);
            const Stone stone = any_stone();
            const bool is_odd_one = !do_sides_agree || random() % 50 == 0;
            return judge(stone, from_behind(is_odd_one ? any_stone() : stone),
                         5ms + delay + Milliseconds(random() % 15));
        });
        EXPECT_EQ(suspect, 0) << do_sides_agree;
    }
}

TEST_F(LaneMonitor, AGapThatMovesByWholeTriggersShowsWithNoOutlines) {
    for (const Milliseconds usual : {0ms, 20ms, 130ms}) {
        for (const int shift : {-1, 1, -7}) {
            monitor.start_over(recipe, {});
            const auto with_gap = [&](Clock::duration gap) {
                return [&, gap] { return judge({}, {}, gap + Milliseconds(random() % 5)); };
            };
            ASSERT_EQ(run(30, with_gap(usual)), 0);
            if (shift < 0) now -= shift * 50ms;  // those front frames find no partner
            EXPECT_GE(run(100, with_gap(usual + shift * 50ms)), 91) << usual.count() << " " << shift;
            run(10, with_gap(usual));
            EXPECT_THAT(names_of_active(alarms), IsEmpty());
        }
    }
}

TEST_F(LaneMonitor, AGapThatFollowsTheSendersPaceIsNoJump) {
    for (const double phase : {0.03, 0.5, -0.5}) {
        monitor.start_over(recipe, {});
        for (const Milliseconds pace : {12ms, 4ms, 12ms, 72ms, 2ms, 50ms, 17ms}) {
            period = pace;
            const auto gap = std::chrono::round<Microseconds>(phase * pace);
            EXPECT_EQ(run(100, [&] { return judge({}, {}, gap); }), 0) << phase << " " << pace.count();
        }
    }
}

TEST_F(LaneMonitor, AJumpShowsAlsoWhereThePaceChangesWithIt) {
    for (const Milliseconds usual : {0ms, 5ms}) {
        for (const Milliseconds pace : {20ms, 120ms}) {
            monitor.start_over(recipe, {});
            period = 50ms;
            ASSERT_EQ(run(100, [&] { return judge({}, {}, usual); }), 0);
            period = pace;
            EXPECT_GE(run(100, [&] { return judge({}, {}, usual + pace); }), 88) << pace.count();
        }
    }
}

TEST_F(LaneMonitor, AJumpShowsSoonAfterTheGapHasFollowedThePace) {
    for (const int pairs_between : {0, 10, 30}) {
        monitor.start_over(recipe, {});
        const auto in_turn = [&] { return judge({}, {}, period / 2); };
        period = 20ms;
        ASSERT_EQ(run(60, in_turn), 0);
        period = 80ms;
        ASSERT_EQ(run(pairs_between, in_turn), 0);
        EXPECT_GE(run(100, [&] { return judge({}, {}, -period / 2); }), 88) << pairs_between;
    }
}

TEST_F(LaneMonitor, AJumpShowsWhereTriggersComeUnevenly) {
    constexpr std::array intervals{100ms, 100ms, 20ms};
    auto pair = [&, trigger = 0U](int triggers) mutable {
        period = intervals.at(++trigger % intervals.size());
        return judge({}, {}, triggers * period);
    };
    ASSERT_EQ(run(60, [&] { return pair(0); }), 0);
    EXPECT_GE(run(100, [&] { return pair(1); }), 90);
}

TEST_F(LaneMonitor, AChangeOfPaceDoesNotEndTheAlarm) {
    period = 100ms;
    ASSERT_EQ(run(60, [&] { return judge({}, {}, 20ms); }), 0);
    ASSERT_GT(run(30, [&] { return judge({}, {}, 20ms - period); }), 20);
    period = 17ms;
    EXPECT_EQ(run(100, [&] { return judge({}, {}, 20ms - period); }), 100);
}

TEST_F(LaneMonitor, ALagOfOneTriggerFromTheStartIsOutOfStepUnlessTheOutlinesAgree) {
    EXPECT_GT(run(30, [&] { return judge({}, {}, -50ms); }), 10);
    monitor.start_over(recipe, {});
    EXPECT_EQ(run(100,
                  [&] {
                      const Stone stone = any_stone();
                      return judge(stone, stone, 50ms);
                  }),
              0);
}

TEST_F(LaneMonitor, MostlyFaultsStopTheLaneUnlessTheyAreShedOrHaveAGraverName) {
    EXPECT_EQ(run(100, [&] { return fault(FaultCode::overloaded, std::nullopt); }), 0);
    run(20, [&] { return fault(FaultCode::missing_back, front); });
    EXPECT_THAT(names_of_active(alarms), ElementsAre("camera_dead"));
    EXPECT_EQ(run_in_step(100), 2);

    run(100, [&, side = front]() mutable { return fault(FaultCode::missing_back, side = other(side)); });
    EXPECT_THAT(names_of_active(alarms), ElementsAre("mostly_faults"));
    EXPECT_EQ(run_in_step(100), 19);
}

TEST_F(LaneMonitor, SilenceIsAnAlarmOnceItIsLongForThisLine) {
    monitor.tick(now += 59s);
    monitor.begin_pair(now);
    monitor.tick(now += 10s);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
    monitor.tick(now += 1s);
    EXPECT_EQ(monitor.report().suspect, "cameras_silent");
    for (int pair = 0; pair < 50; ++pair) monitor.begin_pair(now += 5s);
    monitor.tick(now += 40s);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
}

}  // namespace
}  // namespace oresight::test
