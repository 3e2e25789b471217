// A pair must show one stone.
#include <random>

#include "service/simulation/synthetic_camera.hpp"
#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

using testing::Each;
using testing::IsEmpty;
using Trigger = std::uint64_t;

/// Two synthetic cameras, each on its own connection. A test changes the members that say how they behave.
class Counters : public Line {
protected:
    static constexpr Size size{160, 120};
    static constexpr const char* out_of_step = "cameras_out_of_step";

    Counters() {
        folder.write("cube.csv", content_of(Path(SOURCE_FOLDER) / "models/demo/cube.csv"));
        folder.write("recipe.yaml", "cube: cube.csv\npresence: {span_above: 3}\naccept: {min_sum: 10}\n");
        configure(listening + ", "s + patient_plc, with_modbus);
    }

    static std::string synthetic(const SyntheticCamera& camera, Trigger trigger, Side side) {
        std::vector<std::uint8_t> pixels(size.pixels() * bytes_per_pixel);
        camera.draw(trigger, side, pixels);
        return std::string(oresight::text_of(pixels));
    }

    /// Sends the next `count` triggers, and returns their results once there are `pairs` of them.
    std::vector<Json> film(Trigger count, std::size_t pairs) {
        std::multimap<Microseconds, std::pair<Trigger, Side>> schedule;
        for (const Side side : both_sides) {
            Microseconds time{};
            for (Trigger step = 0; step < count; ++step) {
                time = std::max(time, period * static_cast<int>(step) + lag(next + step, side));
                schedule.emplace(time, std::pair(next + step, side));
            }
        }
        next += count;

        const std::size_t earlier = journal().size();
        const std::array cameras{sender(), sender()};
        const auto begin = Clock::now();
        for (const auto& [time, frame] : schedule) {
            const auto [trigger, side] = frame;
            const Trigger id = trigger + (trigger >= jump_at[side] ? 1 : 0);
            const std::string pixels = picture(trigger, side);
            std::this_thread::sleep_until(begin + time);
            cameras.at(static_cast<std::size_t>(side))
                .send_frame(header_for(id, side, {.format = PayloadFormat::bgr8, .size = frame_size}),
                            pixels);
        }
        std::vector<Json> got = subscriber().next(earlier + pairs);
        got.erase(got.begin(), got.end() - static_cast<std::ptrdiff_t>(pairs));
        return got;
    }

    /// The `suspect` of each result whose id is from `first` to `last`.
    static Words suspicions(const std::vector<Json>& got, Trigger first, Trigger last) {
        Words names;
        for (const Json& result : got) {
            const Trigger id = std::stoul(result.value("frame", ""));
            if (first <= id && id <= last) names.push_back(result.value("suspect", ""));
        }
        EXPECT_EQ(names.size(), last - first + 1);
        return names;
    }

    /// The back counter jumps after `healthy` triggers.
    void expect_the_jump_to_stop_the_lane(Trigger healthy) {
        start();
        const PollingPlc plc(address_of("modbus"));
        jump_at[back] = healthy + 1;
        const std::vector<Json> got = film(healthy + 16, healthy + 15);
        EXPECT_THAT(suspicions(got, 1, healthy), Each(""));
        EXPECT_THAT(suspicions(got, healthy + 11, healthy + 16), Each(out_of_step));
        EXPECT_TRUE(has_alarm(out_of_step));
        EXPECT_EQ(lane_status().value("not_ready", ""), out_of_step);
        for (const Reading& taken : plc.await_taken(got.size())) {
            if (taken.trigger <= healthy) {
                EXPECT_EQ(taken.eject, taken.decision == "reject") << taken.trigger;
            } else if (taken.trigger > healthy + 10) {
                EXPECT_TRUE(taken.suspect && !taken.eject) << testing::PrintToString(taken);
            }
        }
    }

    void expect_no_alarm_in(Trigger count) {
        start_with(listening);
        EXPECT_THAT(suspicions(film(count, count), 1, count), Each(""));
        EXPECT_THAT(alarms_raised(), IsEmpty());
    }

    const SyntheticCamera camera{size, 7};
    Size frame_size = size;
    std::function<std::string(Trigger, Side)> picture = [this](Trigger trigger, Side side) {
        return synthetic(camera, trigger, side);
    };
    Microseconds period = 1ms;
    /// From a trigger until that side's frame is sent.
    std::function<Microseconds(Trigger, Side)> lag = [](Trigger, Side) { return 0us; };
    /// From this trigger on, that side's ids are one too high.
    std::map<Side, Trigger> jump_at{{front, UINT64_MAX}, {back, UINT64_MAX}};
    Trigger next = 1;
};

struct Pace {
    int pairs_a_second;
    Milliseconds back_lag;
};

void PrintTo(const Pace& pace, std::ostream* out) {
    *out << pace.pairs_a_second << "_a_second_" << pace.back_lag.count() << "_ms_apart";
}

class PacedCounters : public Counters, public testing::WithParamInterface<Pace> {};

TEST_P(PacedCounters, AJumpStopsTheLaneWithinTenTriggers) {
    period = Microseconds(1s) / GetParam().pairs_a_second;
    lag = [](Trigger, Side side) { return side == back ? GetParam().back_lag : 0ms; };
    expect_the_jump_to_stop_the_lane(60);
}

INSTANTIATE_TEST_SUITE_P(Counters, PacedCounters,
                         testing::Values(Pace{20, 0ms}, Pace{20, 20ms}, Pace{300, 0ms}, Pace{300, 20ms}));

TEST_F(Counters, AJumpShowsInOutlinesWhereTheBackViewIsMirrored) {
    period = 1us;  // too fast for timing to tell anything
    picture = [this](Trigger trigger, Side side) {
        std::string pixels = synthetic(camera, trigger, side);
        if (side == front) return pixels;
        constexpr std::ptrdiff_t row_bytes = std::ptrdiff_t{size.width} * 3;
        for (auto row = pixels.begin(); row != pixels.end(); row += row_bytes) {
            std::reverse(row, row + row_bytes);
            for (auto pixel = row; pixel != row + row_bytes; pixel += 3) std::swap(pixel[0], pixel[2]);
        }
        return pixels;
    };
    expect_the_jump_to_stop_the_lane(60);
}

TEST_F(Counters, AJumpShowsInTimingWhereAllOutlinesAreAlike) {
    folder.write("cube.csv", stone_cube);
    folder.write("recipe.yaml", stone_recipe);
    frame_size = stone_size;
    picture = [](Trigger trigger, Side) { return stone_pixels(ore_of(trigger)); };
    period = 100ms;
    lag = [](Trigger, Side side) { return side == back ? 20ms : 0ms; };
    expect_the_jump_to_stop_the_lane(30);
}

TEST_F(Counters, TheAlarmEndsOnceTheyAgreeAgain) {
    start_with(listening);
    jump_at = {{back, 61}, {front, 81}};
    const std::vector<Json> got = film(120, 119);
    EXPECT_THAT(suspicions(got, 71, 80), Each(out_of_step));
    EXPECT_THAT(suspicions(got, 112, 121), Each(""));
    EXPECT_FALSE(has_alarm(out_of_step));
    EXPECT_EQ(lane_status().at("ready"), true);
}

TEST_F(Counters, AJumpWhileTheDaemonIsDownIsNoticed) {
    start_with(listening);
    film(100, 100);
    stop();
    start();
    jump_at[back] = 101;
    EXPECT_THAT(suspicions(film(20, 19), 111, 120), Each(out_of_step));
}

TEST_F(Counters, JitterAndBurstsRaiseNoAlarm) {
    std::minstd_rand random;
    period = 2ms;
    // Now and then one link stalls for many triggers, and then delivers them all at once.
    lag = [&](Trigger, Side) { return Microseconds(random() % (random() % 100 == 0 ? 80'000 : 3000)); };
    expect_no_alarm_in(1500);
}

TEST_F(Counters, SidesThatNeverAgreedRaiseNoAlarm) {
    const SyntheticCamera other(size, 8);
    period = 1us;  // too fast for timing to tell anything
    picture = [&](Trigger trigger, Side side) {
        return synthetic(side == front ? camera : other, trigger, side);
    };
    expect_no_alarm_in(800);
}

using Faults = Line;

TEST_F(Faults, ACounterThatRestartsStopsTheLaneUntilVerdictsComeAgain) {
    start_with(listening + ", pair_timeout_ms: 1000"s);
    const Client cameras = sender();
    Client client = subscriber();
    Trigger id = 5000;
    const auto judge = [&](std::size_t count) {
        for (std::size_t sent = 0; sent < count; ++sent, ++id) cameras.send_pair(id, ore_of(id));
        client.next(count);
    };
    judge(20);
    for (Trigger restarted = 0; restarted < 30; ++restarted, ++id) {
        cameras.send_stone(id, front, ore_of(id));
        cameras.send_stone(restarted, back, ore_of(id));
        std::this_thread::sleep_for(20ms);  // the trigger's period
    }
    for (const Json& result : client.next(60)) EXPECT_EQ(result.at("decision"), "fault");
    await_alarm("mostly_faults");
    EXPECT_EQ(lane_status().at("ready"), false);

    // By now camera_dead has ended, where the faults came in runs of one side.
    judge(15);
    await_alarm("camera_dead", false);
    EXPECT_EQ(lane_status().value("not_ready", ""), "mostly_faults");
    judge(5);
    await_alarm("mostly_faults", false);
    EXPECT_EQ(lane_status().at("ready"), true);
}

/// Cameras that write a few file names over and over.
class ReusedNames : public Line {
protected:
    static constexpr Trigger odd_one = 14;
    static constexpr Trigger last = 36;

    /// `mishap` takes the place of the trigger `odd_one`, and gets its file's name. Returns the faults.
    Words expect_right_pairs(Trigger names, Milliseconds period,
                             const std::function<void(const std::string&)>& mishap) {
        start_with(watching + ", pair_timeout_ms: 2000"s);
        Words wanted;
        for (Trigger trigger = 1; trigger <= last; ++trigger) {
            const auto begin = Clock::now();
            const std::string name = std::to_string(trigger % names);
            if (trigger == odd_one) {
                mishap(name + ".bmp");
            } else {
                drop_pair(name, ore_of(trigger));
                wanted.push_back(fmt::format("{0} and {0}", 10 * ore_of(trigger)));
                // On a busy machine the line slows down, so that no file is overwritten unseen.
                await("a result", [&] {
                    const Json lane = lane_status();
                    return lane.value("pairs", 0U) - std::min(lane.value("fault", 0U), 1U) >=
                           wanted.size() - before_restart;
                });
            }
            std::this_thread::sleep_until(begin + period);
        }

        Words sums;
        Words faults;
        for (const Json& result : journal()) {
            if (result.at("decision") == "fault") {
                faults.push_back(brief(result));
            } else if (result.at("sum_front") != 10 * ore_of(odd_one) ||
                       result.at("sum_back") != result.at("sum_front")) {
                sums.push_back(
                    fmt::format("{} and {}", result.value("sum_front", 0), result.value("sum_back", 0)));
            }
        }
        EXPECT_EQ(sums, wanted);
        return faults;
    }

    /// Results that the counts of `STATUS` have forgotten.
    std::size_t before_restart = 0;
};

TEST_F(ReusedNames, ALostFrameAmongTenNamesIsOneFault) {
    const auto lose_front = [&](const std::string& name) { drop(name, back, ore_of(odd_one)); };
    EXPECT_THAT(expect_right_pairs(10, 50ms, lose_front), testing::SizeIs(1));
}

TEST_F(ReusedNames, ALostFrameUnderOneNameIsOneFault) {
    const auto lose_front = [&](const std::string& name) { drop(name, back, ore_of(odd_one)); };
    EXPECT_THAT(expect_right_pairs(1, 120ms, lose_front), testing::SizeIs(1));
}

class ReusedNamesAndARestart : public ReusedNames, public testing::WithParamInterface<int> {};

TEST_P(ReusedNamesAndARestart, BetweenTwoFilesCostAtMostThatPair) {
    const Milliseconds downtime(GetParam());
    const auto restart = [&](const std::string& name) {
        drop(name, front, ore_of(odd_one));
        stop();
        std::this_thread::sleep_for(downtime);
        start();
        before_restart = odd_one - 1;
        drop(name, back, ore_of(odd_one));
    };
    EXPECT_THAT(expect_right_pairs(10, 50ms, restart), testing::SizeIs(testing::Le(1)));
}

// The daemon is down for less than the pair timeout, or for more.
INSTANTIATE_TEST_SUITE_P(ReusedNames, ReusedNamesAndARestart, testing::Values(0, 2200));

}  // namespace
}  // namespace oresight::test
