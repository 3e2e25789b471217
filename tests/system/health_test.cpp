#include <random>

#include "service/simulation/mishap.hpp"
#include "service/simulation/synthetic_camera.hpp"
#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

/// A lane with the demo model and default settings, fed by the simulator.
class Health : public Line {
protected:
    Health() {
        for (const char* name : {"recipe.yaml", "cube.csv"}) {
            folder.write(name, content_of(Path(SOURCE_FOLDER) / "models/demo" / name));
        }
    }

    /// Returns the results.
    std::vector<Json> simulate(int pairs, Words options = {}) {
        options.insert(options.begin(),
                       {"simulate", "--connect", lane_status().at("source"), "--size", "484x364", "--pairs",
                        std::to_string(pairs), "--first-id", std::to_string(next_id_)});
        next_id_ += pairs;
        const Outcome outcome = oresight(options);
        EXPECT_LE(outcome.status, 1) << outcome.err;
        return outcome.lines();
    }

    /// Every alarm that the daemon has raised since its start.
    Words alarms_raised() {
        Words names;
        std::istringstream log(daemon->err());
        for (std::string word; log >> word;) {
            if (word == "alarm" && log >> word && word.ends_with(':')) {
                names.push_back(word.substr(0, word.size() - 1));
            }
        }
        return names;
    }

    void await_alarm(const std::string& name, bool stands = true) {
        await("the alarm " + name, [&] { return has_alarm(name) == stands; });
    }

    int next_id_ = 1;
};

struct Injection {
    const char* mishap;
    const char* camera;
    const char* alarm;
    int within_pairs;  ///< as docs/camera-health.md states
    bool stops_lane;
};

void PrintTo(const Injection& injection, std::ostream* out) {
    *out << injection.mishap << '_' << injection.camera;
}

class Mishaps : public Health, public testing::WithParamInterface<Injection> {};

TEST_P(Mishaps, RaiseTheirOwnAlarmAndEnd) {
    const auto [mishap, camera, alarm, within_pairs, stops_lane] = GetParam();
    start_with(std::string(listening) + ", pair_timeout_ms: 2000");
    simulate(400);
    EXPECT_THAT(alarms_raised(), ElementsAre());

    simulate(within_pairs, {"--inject", mishap, "--camera", camera});
    await("the log", [&] { return !alarms_raised().empty(); });
    EXPECT_THAT(alarms_raised(), ElementsAre(alarm));
    EXPECT_THAT(status().at("alarms").at(0).value("message", ""),
                HasSubstr(fmt::format("the {} camera", camera)));
    EXPECT_EQ(lane_status().at("ready"), !stops_lane);

    const std::vector<Json> healed = simulate(600);
    if (alarm != std::string("camera_dark")) {  // which the first lit frame ends
        EXPECT_EQ(healed.front().value("suspect", ""), stops_lane ? alarm : "");
    }
    EXPECT_FALSE(healed.back().contains("suspect"));
    EXPECT_THAT(status().at("alarms"), ElementsAre());
    EXPECT_EQ(lane_status().at("ready"), true);
}

INSTANTIATE_TEST_SUITE_P(Health, Mishaps,
                         testing::Values(Injection{"dim", "front", "camera_dim", 500, false},
                                         Injection{"blur", "back", "camera_blurred", 500, false},
                                         Injection{"glare", "front", "camera_saturated", 500, false},
                                         Injection{"speck", "back", "stuck_hits", 500, false},
                                         Injection{"dark", "back", "camera_dark", 32, true},
                                         Injection{"frozen", "front", "camera_frozen", 10, true},
                                         Injection{"dead", "back", "camera_dead", 5, true}));

TEST_F(Health, FiftyThousandVariedPairsRaiseNoAlarm) {
    constexpr Size size{160, 120};
    folder.write("recipe.yaml", "cube: cube.csv\npresence: {span_above: 3}\naccept: {min_sum: 10}\n");
    start_with(std::string(listening) + ", health: {ignore: accept_rate_low}");  // for its runs of waste
    const Client client = sender();
    const SyntheticCamera camera(size, 7);
    std::minstd_rand random;
    std::vector<std::uint8_t> pixels(size.pixels() * bytes_per_pixel);
    std::uint_fast32_t feed = 4;
    for (std::uint64_t id = 1; id <= 50'000; ++id) {
        // Long runs of only ore, only waste and nothing come between mixed feed. The lamps drift and flicker.
        if (id % 700 == 0) feed = random() % 6;
        const std::uint64_t trigger = 4 * id + (feed < 4 ? feed : random() % 4);
        const double gain =
            1 + 0.06 * std::sin(static_cast<double>(id) / 3000) + static_cast<double>(random() % 9) / 100;
        for (const Side side : both_sides) {
            camera.draw(trigger, side, pixels);
            if (id % 3 == 0 || trigger % 2 == 0) relight(gain, pixels);
            client.send_frame(header_for(id, side, {.format = PayloadFormat::bgr8, .size = size}),
                              oresight::text_of(pixels));
        }
    }
    await("the last result", [&] { return lane_status().at("pairs") == 50'000; });
    EXPECT_THAT(alarms_raised(), ElementsAre());
    EXPECT_GT(lane_status().at("accept"), 5000);
    EXPECT_TRUE(lane_status().at("cameras").at("back").at("sharpness").contains("low"))
        << "nothing was armed";
}

TEST_F(Health, ALampThatDimsWhileTheDaemonIsDownIsNoticed) {
    start_with(listening);
    simulate(400);
    stop();
    start();
    simulate(100, {"--inject", "dim"});
    await_alarm("camera_dim");

    // Other limits keep the baseline, and removing it accepts the new light.
    folder.write("recipe.yaml",
                 "name: tuned\ncube: cube.csv\npresence: {span_above: 8}\naccept: {min_sum: 9}\n");
    daemon->signal(SIGHUP);
    await("the new recipe", [&] { return lane_status().at("recipe") == "tuned"; });
    simulate(100, {"--inject", "dim"});
    await_alarm("camera_dim");
    remove_all(folder / "state/baselines");
    daemon->signal(SIGHUP);
    await_alarm("camera_dim", false);
}

TEST_F(Health, ATaughtBaselineNeedsNoHealthyStart) {
    for (const char* kind : {"accept", "reject"}) {
        oresight({"simulate", folder / kind, "--only", kind, "--size", "484x364"});
    }
    const Outcome taught = oresight({"teach", "--accept", folder / "accept", "--reject", folder / "reject",
                                     "--out", folder.path(), "--force"});
    ASSERT_EQ(taught.status, 0) << taught.err;
    start_with(listening);
    simulate(100, {"--inject", "blur"});
    await_alarm("camera_blurred");
    simulate(600);
    EXPECT_THAT(alarms_raised(), ElementsAre("camera_blurred"));
    await_alarm("camera_blurred", false);
}

TEST_F(Health, ACameraThatSeesOnlyItsOwnNoiseIsBlind) {
    constexpr Size size{484, 364};
    start_with(listening);
    simulate(200);
    Client client = sender();
    const SyntheticCamera camera(size, 1);
    std::vector<std::uint8_t> pixels(size.pixels() * bytes_per_pixel);
    await("a suspect result", [&, id = std::uint64_t{200}]() mutable {
        ++id;
        for (const Side side : both_sides) {
            camera.draw(side == front ? 4 * id : id, side, pixels);
            FrameHeader header = header_for(id, side, {.format = PayloadFormat::bgr8, .size = size});
            header.flags = FrameHeader::asks_for_result;
            client.send_frame(header, oresight::text_of(pixels));
        }
        return client.next().value("suspect", "") == "camera_blind" && has_alarm("hits_while_empty");
    });
}

TEST_F(Health, SilenceStopsTheLaneUntilTheNextFrame) {
    start_with(std::string(listening) + ", health: {silence_s: 1}");
    simulate(2);
    await_alarm("cameras_silent");
    EXPECT_EQ(lane_status().at("ready"), false);
    EXPECT_FALSE(simulate(1).at(0).contains("suspect"));
}

TEST_F(Health, AnIgnoredAlarmMakesNothingSuspect) {
    start_with(std::string(listening) + ", health: {ignore: [camera_frozen, pieces_missed]}");
    EXPECT_FALSE(simulate(50, {"--inject", "frozen"}).at(49).contains("suspect"));
    EXPECT_THAT(alarms_raised(), ElementsAre());
}

}  // namespace
}  // namespace oresight::test
