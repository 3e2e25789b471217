#include "service/sources/camera/trigger_matcher.hpp"

#include <random>

#include "service/sources/camera/lag_finder.hpp"
#include "service/sources/camera/trigger_queue.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

/// Two cameras on a simulated clock. A capture's `bytes` hold its true trigger.
class Matching : public testing::Test {
protected:
    struct Model {
        std::uint64_t id = 0;
        /// Its clock's reading at `some_time`.
        CameraTime start{};
        double drift = 0;
        Clock::duration readout = 200us;
        Clock::time_point last_arrival;
    };

    void SetUp() override { begin(); }
    void begin() {
        matcher.emplace(settings);
        for (const Side side : sides_of(settings.rig.count)) {
            matcher->track(side).set_state(CameraState::running);
        }
    }

    void count(Side side) { cameras[side].id = cameras[side].id % 65535 + 1; }
    void take(Side side, std::size_t trigger, Clock::time_point time, Clock::duration delay = {}) {
        count(side);
        Model& camera = cameras[side];
        camera.last_arrival = std::max(camera.last_arrival, time + camera.readout + delay);
        const CameraTime reading = camera.start + to_ticks((time - some_time) * (1 + camera.drift));
        on_the_way.emplace(camera.last_arrival,
                           std::pair(side, Capture{Capture::Leader{camera.id, reading, camera.last_arrival},
                                                   camera.last_arrival, nullptr, trigger}));
    }
    void take_both(std::size_t trigger, Clock::time_point time) {
        for (const Side side : both_sides) take(side, trigger, time);
    }

    void run_until(Clock::time_point end) {
        while (true) {
            const auto arrival = on_the_way.empty() ? Clock::time_point::max() : on_the_way.begin()->first;
            const auto now = std::min(arrival, matcher->next_release());
            if (now > end) return;
            if (now == arrival) {
                auto [side, capture] = std::move(on_the_way.extract(on_the_way.begin()).mapped());
                matcher->add(side, std::move(capture));
            }
            while (auto trigger = matcher->take(now)) found.emplace_back(std::move(*trigger), now);
        }
    }

    /// Each as "front/back", with a dash for a frame that is not there, or as "?" where it is in doubt.
    std::vector<std::string> triggers() {
        run_until(some_time + 100h);
        std::vector<std::string> texts;
        for (const auto& [trigger, time] : found) {
            const auto text = [](const std::optional<Capture>& capture) {
                return capture ? std::to_string(capture->bytes) : "-";
            };
            texts.push_back(trigger.is_in_doubt
                                ? "?"
                                : text(trigger.sides[Side::front]) + '/' + text(trigger.sides[Side::back]));
        }
        return texts;
    }

    /// Takes so many triggers, 500 microseconds apart from `start` on.
    void take_run(std::size_t count, Clock::time_point start) {
        for (std::size_t step = 0; step < count; ++step) take_both(++last_trigger, start + step * 500us);
    }
    void expect_no_mixed_pair() {
        triggers();
        for (const auto& [trigger, time] : found) {
            if (!trigger.is_pair()) continue;
            ASSERT_EQ(trigger.sides[Side::front]->bytes, trigger.sides[Side::back]->bytes);
        }
    }

    std::size_t last_trigger = 0;
    TriggerMatcher::Settings settings{.rig = {.count = 2}, .patience = 2s};
    Each<Side, Model> cameras{Model{.id = 65530, .start = 5h, .drift = 4e-5},
                              Model{.id = 17, .start = 3s, .drift = -4e-5}};
    std::multimap<Clock::time_point, std::pair<Side, Capture>> on_the_way;
    std::optional<TriggerMatcher> matcher;
    std::vector<std::pair<Captures, Clock::time_point>> found;
};

TEST_F(Matching, NoLossMissOrHoldUpMixesAPairOrLosesCount) {
    std::minstd_rand random(5);
    const auto one_in = [&](unsigned many) { return random() / 16 % many == 0; };
    std::vector<std::string> expected;
    auto time = some_time;
    for (std::size_t trigger = 1; trigger <= 100'000; ++trigger) {
        time += 500us + Microseconds(one_in(50) ? random() % 50'000 : 0);
        const bool is_settled = trigger > 20 && trigger < 100'000;
        const bool one_misses = is_settled && one_in(100);
        Each<Side, std::string> texts{"-", "-"};
        for (const Side side : both_sides) {
            if (one_misses && side == both_sides.at(trigger % 2)) continue;
            if (is_settled && !one_misses && trigger % 1000 > 995 && one_in(2)) {
                count(side);
                continue;
            }
            take(side, trigger, time,
                 Microseconds(is_settled && one_in(300) ? random() % 100'000 : random() % 100));
            texts[side] = std::to_string(trigger);
        }
        expected.push_back(texts[Side::front] + '/' + texts[Side::back]);
    }
    std::vector<std::string> got = triggers();
    EXPECT_NEAR(static_cast<double>(got.size()), 100'000, 0);
    // Nothing says where among the lone frames a trigger lay that both cameras lost.
    for (auto* texts : {&got, &expected}) std::erase(*texts, "-/-");
    const auto [wrong, right] = std::ranges::mismatch(got, expected);
    EXPECT_TRUE(right == expected.end()) << *wrong << " in place of " << *right;
}

TEST_F(Matching, AFramesTimeIsItsCamerasAndNotItsArrival) {
    for (std::size_t trigger = 0; trigger < 20; ++trigger) take_both(trigger, some_time + trigger * 10ms);
    for (const Side side : both_sides) take(side, 20, some_time + 200ms, 70ms);
    triggers();
    EXPECT_NEAR(in_ms(found.back().first.time - some_time), 200.2, 0.01);
    EXPECT_EQ(found.back().second, some_time + 270200us);
}

TEST_F(Matching, FramesThatWereHeldUpFromTheStartWaitForTheirClockToSettle) {
    for (std::size_t trigger = 0; trigger < 30; ++trigger) {
        take(Side::front, trigger, some_time + trigger * 1ms);
        take(Side::back, trigger, some_time + trigger * 1ms, trigger == 0 ? 5ms : 0ms);
    }
    EXPECT_THAT(triggers(),
                testing::AllOf(testing::SizeIs(30), testing::Contains("0/0"), testing::Contains("29/29")));
}

TEST_F(Matching, ABacklogThatLastsMixesNoPair) {
    std::minstd_rand random(9);
    for (std::size_t trigger = 0; trigger < 60'000; ++trigger) {
        take(Side::front, trigger, some_time + trigger * 500us);
        take(Side::back, trigger, some_time + trigger * 500us,
             Microseconds(trigger < 100 ? 0 : 1000 + random() % 5000));
    }
    const std::vector<std::string> got = triggers();
    EXPECT_EQ(got.size(), 60'000);
    EXPECT_EQ(got.back(), "59999/59999");
}

// Each camera's frames pass in bursts, between stalls of up to 200 ms, and one restarts in the midst of that.
TEST_F(Matching, NoOverloadMixesAPairAndPairingResumesAfterIt) {
    constexpr std::size_t calm_from = 6000;
    constexpr std::size_t count = 12'000;
    for (unsigned seed = 1; seed <= 24; ++seed) {
        std::mt19937 random(seed);
        found.clear();
        begin();
        for (const Side side : both_sides) {
            Model& camera = cameras[side] = {.start = 1h, .drift = side == Side::front ? 9e-5 : -9e-5};
            const std::size_t restart = side == Side::back ? random() % calm_from : 0;
            const unsigned longest_stall_us = 200'000U >> random() % 8;
            for (std::size_t trigger = random() % 50; trigger < count; ++trigger) {
                const Clock::time_point time = some_time + trigger * 500us;
                if (trigger == restart) camera.start = 0h;
                const bool stalls = trigger < calm_from && random() % (longest_stall_us / 900) == 0;
                const Clock::duration behind =
                    std::max(camera.last_arrival - time - camera.readout + 80us, {});
                take(side, trigger, time, behind + Microseconds(random() % (stalls ? longest_stall_us : 30)));
            }
        }
        EXPECT_EQ(triggers().back(), "11999/11999") << seed;
        expect_no_mixed_pair();
    }
}

TEST_F(Matching, AClockThatJumpsByWholeTriggersMixesNoPair) {
    for (std::size_t trigger = 0; trigger < 300; ++trigger) {
        if (trigger == 100) cameras[Side::back].start += 3ms;
        take_both(trigger, some_time + trigger * 1ms);
    }
    std::vector<std::string> got = triggers();
    EXPECT_EQ(got.size(), 300);
    for (std::size_t trigger = 0; trigger < got.size(); ++trigger) {
        EXPECT_THAT(got[trigger], testing::AnyOf("?", fmt::format("{0}/{0}", trigger)));
    }
    EXPECT_EQ(got.back(), "299/299");
}

TEST_F(Matching, AClockThatStepsBackInAPauseMixesNoPairAndPairsAgain) {
    take_run(200, some_time);
    cameras[Side::back].start -= 1ms;
    take_run(36'000, some_time + 200ms);
    expect_no_mixed_pair();
    EXPECT_TRUE(found.back().first.is_pair());
}

TEST_F(Matching, AFrameThatIsLateAfterAPauseMixesNoPair) {
    take_run(200, some_time);
    take(Side::front, ++last_trigger, some_time + 10s);
    take(Side::back, last_trigger, some_time + 10s, 520us);
    take_run(200, some_time + 10s + 500us);
    EXPECT_THAT(triggers(), testing::AllOf(testing::SizeIs(401), testing::Contains("201/201")));
    expect_no_mixed_pair();
}

TEST_F(Matching, FirstFramesOfTwoTriggersAreNoPairThoughBothCamerasThenStall) {
    for (std::size_t trigger = 0; trigger < 500; ++trigger) {
        take(Side::front, trigger, some_time + trigger * 500us, trigger == 1 ? 50ms : 0ms);
        if (trigger >= 3) take(Side::back, trigger, some_time + trigger * 500us, trigger == 4 ? 50ms : 0ms);
    }
    expect_no_mixed_pair();
    EXPECT_TRUE(found.back().first.is_pair());
}

TEST_F(Matching, ACameraThatWasAskedItsTimeIsAskedAgainAfterAReset) {
    const auto ask = [this](Side side, Clock::duration after) {
        run_until(some_time + after);
        matcher->track(side).note_clock({cameras[side].start + after, some_time + after + 20us});
    };
    cameras = {Model{.start = 1h, .readout = 550us}, Model{.start = 1h, .readout = 550us}};
    take_run(100, some_time);
    for (const Side side : both_sides) ask(side, 0ms);
    cameras[Side::back].start = 0h;
    take_run(400, some_time + 50ms);
    ask(Side::back, 200ms);
    expect_no_mixed_pair();
    EXPECT_TRUE(found.back().first.is_pair());
}

TEST_F(Matching, AStopPairsNothingThatIsInDoubt) {
    for (std::size_t trigger = 0; trigger < 5; ++trigger) {
        take(Side::front, trigger, some_time + trigger * 500us);
        take(Side::back, trigger, some_time + trigger * 500us, 500us);
    }
    run_until(some_time + 3ms);
    matcher->finish();
    int count = 0;
    for (; const auto trigger = matcher->take(some_time + 3ms); ++count) EXPECT_FALSE(trigger->is_pair());
    EXPECT_GE(count, 5);
}

TEST_F(Matching, RareStonesPairWithoutDelayAfterTwoThatWereClose) {
    auto time = some_time;
    for (std::size_t trigger = 0; trigger < 30; ++trigger) {
        take_both(trigger, time += trigger == 3 ? 30ms : 60s);
    }
    ASSERT_EQ(triggers().size(), 30);
    for (const auto& [trigger, released] : std::span(found).subspan(1)) {
        EXPECT_TRUE(trigger.is_pair());
        EXPECT_LT(released - trigger.time, 1ms);
    }
}

TEST(TriggerQueueTest, ShedsWholeTriggersFromTheOldestOn) {
    TriggerQueue queue;
    for (const std::uint64_t number : {1U, 2U, 3U}) {
        queue.push({.number = number, .sides = {Capture{.bytes = 9}, Capture{.bytes = 9}}});
    }
    ASSERT_TRUE(queue.shed_oldest() && queue.shed_oldest());
    std::vector<std::pair<std::uint64_t, std::size_t>> left;
    while (const auto trigger = queue.pop()) {
        left.emplace_back(trigger->number,
                          trigger->sides[Side::front]->bytes + trigger->sides[Side::back]->bytes);
    }
    EXPECT_THAT(left, ElementsAre(std::pair(1, 0), std::pair(2, 0), std::pair(3, 18)));
    EXPECT_FALSE(queue.shed_oldest());
}

TEST_F(Matching, ACameraMayStartLateAndRestart) {
    matcher->track(Side::back).set_state(CameraState::away);
    take(Side::front, 1, some_time);
    run_until(some_time + 50ms);
    matcher->track(Side::back).set_state(CameraState::running);
    take_both(2, some_time + 100ms);
    run_until(some_time + 150ms);
    cameras[Side::back] = {.start = -140ms};
    take(Side::front, 3, some_time + 200ms);
    take_both(4, some_time + 300ms);
    EXPECT_THAT(triggers(), ElementsAre("1/-", "2/2", "3/-", "4/4"));
}

TEST_F(Matching, APartnerThatComesAfterItsFaultIsNoSecondTrigger) {
    take_both(1, some_time);
    take(Side::front, 2, some_time + 1s);
    take(Side::back, 2, some_time + 1s, 3s);
    take_both(3, some_time + 10s);
    EXPECT_THAT(triggers(), ElementsAre("1/1", "2/-", "3/3"));
    EXPECT_EQ(matcher->late_partners(), 1);
}

TEST_F(Matching, ALagMustBeStated) {
    const auto run = [this] {
        for (std::size_t trigger = 1; trigger <= 2; ++trigger) {
            take(Side::front, trigger, some_time + trigger * 100ms);
            take(Side::back, trigger, some_time + trigger * 100ms + 30ms);
        }
        return triggers();
    };
    EXPECT_THAT(run(), ElementsAre("1/-", "-/1", "2/-", "-/2"));
    settings.rig.back_lag = 30ms;
    cameras = {};
    found.clear();
    begin();
    EXPECT_THAT(run(), ElementsAre("1/1", "2/2"));
}

TEST_F(Matching, ALagThatIsNotStatedIsFoundOnce) {
    for (std::size_t trigger = 1; trigger <= 20; ++trigger) {
        take(Side::front, trigger, some_time + trigger * 100ms);
        take(Side::back, trigger, some_time + trigger * 100ms - 30ms);
    }
    ASSERT_EQ(triggers().size(), 40U);
    LagFinder finder;
    std::vector<double> lags;
    for (const auto& [trigger, time] : found) {
        if (const auto lag = finder.note(trigger)) lags.push_back(in_ms(*lag));
    }
    EXPECT_THAT(lags, ElementsAre(testing::DoubleNear(-30, 0.5)));
}

TEST_F(Matching, OneLineScanCameraBreaksItsStreamWhereverLinesAreMissing) {
    settings = {.rig = {.count = 1}, .is_line_scan = true};
    begin();
    for (std::size_t strip = 1; strip <= 6; ++strip) take(Side::front, strip, some_time + strip * 10ms);
    take(Side::front, 8, some_time + 80ms);
    count(Side::front);
    take(Side::front, 10, some_time + 100ms);
    run_until(some_time + 1s);
    matcher->track(Side::front).set_state(CameraState::starting);
    take(Side::front, 11, some_time + 2s);
    EXPECT_THAT(triggers(), ElementsAre("1/-", "2/-", "3/-", "4/-", "5/-", "6/-", "-/-", "8/-", "-/-", "10/-",
                                        "-/-", "11/-"));
}

}  // namespace
}  // namespace oresight::test
