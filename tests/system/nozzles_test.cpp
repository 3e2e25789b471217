// The real daemon against a libmodbus coupler and a valve board. The belt is so slow that only a stall of a
// quarter of a second could fail a test; tests/service has the timing, on a simulated clock.
#include "service/simulation/simulated_board.hpp"
#include "service/simulation/simulated_coupler.hpp"
#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

using testing::HasSubstr;

constexpr const char* bulk_folder = SOURCE_FOLDER "/models/demo/bulk";

class Nozzles : public Line, public testing::WithParamInterface<std::string> {
protected:
    Nozzles() {
        folder.write(
            "recipe.yaml",
            fmt::format("cube: {}/cube.csv\ncube_classes: class\ncameras: 1\npieces: {{stream: true}}\n"
                        "accept: {{min_share: {{fluorite: 0.1}}}}\n",
                        bulk_folder));
    }

    void plug_in(SimulatedBoard::Flaws flaws = {}) {
        if (GetParam() == "board") {
            device = std::make_unique<SimulatedBoard>(Address::parse(address), valves, flaws);
        } else {
            device = std::make_unique<SimulatedCoupler>(Address::parse(address), valves, 1h);
        }
    }
    /// Pixels of 1 mm at 50 mm a second, and four nozzles a second away.
    [[nodiscard]] std::string lane(const std::string& keys = "count: 4, distance_mm: 50") const {
        return fmt::format(
            "{}, geometry: {{mm_per_pixel: 1, speed_m_s: 0.05}}, nozzles: {{eject_on: reject, {}: '{}', {}}}",
            listening, GetParam(), address, keys);
    }

    /// A strip of 256x128 that ends in waste under nozzle 1, which takes more than a second to pass.
    void send_waste(std::uint64_t id) {
        constexpr Size size{256, 128};
        std::string pixels(size.pixels() * bytes_per_pixel, static_cast<char>(5 + id % 5));
        for (std::size_t row = 52; row <= 120; ++row) pixels.replace((row * 256 + 72) * 3, 120, 120, 'F');
        sender().send_frame(header_for(id, front, {.format = PayloadFormat::bgr8, .size = size}), pixels);
    }
    /// Long enough after the camera for that piece.
    static constexpr const char* far = "count: 4, distance_mm: 100";

    [[nodiscard]] bool is_open(int valve) const { return valves.of(valve).contains(Clock::now()); }
    void await_air() {
        await("valve 1 to open", [this] { return is_open(1); });
    }
    /// Before its pulse would have ended.
    void expect_cut_short() {
        await("valve 1 to close", [this] { return !is_open(1); });
        EXPECT_LT(valves.of(1).time_within({{}, Clock::time_point::max()}), 1300ms);
    }
    std::vector<Json> exported() {
        return oresight({"export", "--config", config, "--fates", "--format", "jsonl"}).lines();
    }

    std::string address = "127.0.0.1:" + free_port();
    ValveLog valves{4};
    std::unique_ptr<SimulatedDevice> device;
};

INSTANTIATE_TEST_SUITE_P(Each, Nozzles, testing::Values("modbus", "board"),
                         [](const auto& each) { return each.param; });

TEST_P(Nozzles, WasteIsBlownRecordedAndCountedAcrossARestart) {
    plug_in({.loses_every = 3});
    start_with(lane(far), "backend: cpu\nhttp: {listen: '127.0.0.1:0'}");
    send_waste(1);
    await_air();
    await("its fate", [this] { return lane_status()["nozzles"]["pieces"]["fired"] == 1; });
    EXPECT_FALSE(is_open(0) || is_open(2) || is_open(3));
    EXPECT_EQ(lane_status()["nozzles"]["resends"] > 0, GetParam() == "board");
    EXPECT_THAT(fetch("http://" + address_of("http") + "/metrics").body,
                HasSubstr(R"(oresight_nozzle_firings_total{lane="main",nozzle="1"} 1)"));
    EXPECT_EQ(stop(), 0);
    expect_cut_short();

    const Json piece = exported().at(0).at("pieces").at(0);
    EXPECT_EQ(piece.at("fate"), "fired");
    EXPECT_EQ(piece.at("open_us"), 480'000);
    EXPECT_THAT(oresight({"export", "--config", config, "--fates"}).out,
                HasSubstr(",1,1,480000,1360000,,fired,"));
    start();
    EXPECT_EQ(lane_status()["nozzles"]["firings"], Json({0, 1, 0, 0}));
}

TEST_P(Nozzles, ALaneThatIsNotReadyClosesItsValves) {
    plug_in();
    start_with(lane(far));
    send_waste(1);
    await_air();
    const Client camera = sender();
    for (std::uint64_t id = 2; id < 12; ++id) {
        camera.send_frame(header_for(id, front, {.format = PayloadFormat::image_file}), "no picture");
    }
    await_alarm("camera_dead");
    expect_cut_short();
    send_waste(12);
    await("its fate", [this] { return lane_status()["nozzles"]["pieces"]["withheld"] == 1; });
}

TEST_P(Nozzles, ALostDriverStopsTheLaneButNoVerdict) {
    start_with(lane(far));
    await_alarm("nozzles_lost");
    EXPECT_EQ(lane_status()["not_ready"], "nozzles_lost");
    send_waste(1);
    EXPECT_EQ(subscriber().next().at("decision"), "reject");
    await("its fate", [this] { return lane_status()["nozzles"]["pieces"]["dropped"] == 1; });

    plug_in();
    await_alarm("nozzles_lost", false);
    EXPECT_EQ(lane_status()["ready"], true);
    device.reset();
    await_alarm("nozzles_lost");
    await_alarm("shots_missed");
    EXPECT_EQ(stop(), 0);
    EXPECT_EQ(exported().at(0).at("pieces").at(0).at("fate"), "dropped");
}

TEST_P(Nozzles, WhatAKillLeftOpenIsClosed) {
    plug_in();
    start_with(lane(far));
    send_waste(1);
    await_air();
    stop(SIGKILL);
    // This coupler has no watchdog.
    EXPECT_TRUE(GetParam() == "board" || is_open(1));
    start();
    await("the lane", [this] { return lane_status()["ready"] == true; });
    EXPECT_FALSE(is_open(1));
}

TEST_P(Nozzles, ADeviceWithTooFewValvesIsNamed) {
    plug_in();
    start_with(lane("count: 5, distance_mm: 100"));
    await_alarm("nozzles_lost");
    EXPECT_THAT(daemon->err(), HasSubstr(GetParam() == "board" ? "it has 4 valves, and not 5"
                                                               : "does not have the coils 0 to 4"));
}

TEST_P(Nozzles, PulseOpensEachInTurnUnlessADaemonDrivesThem) {
    plug_in();
    configure(lane());
    const Words pulse{"pulse", "--config", config, "--open-ms", "300", "--pause-ms", "50"};
    EXPECT_EQ(oresight(pulse).out, "nozzle 0\nnozzle 1\nnozzle 2\nnozzle 3\n");
    Clock::time_point last_end;
    for (int valve = 0; valve < 4; ++valve) {
        const Periods open = valves.of(valve);
        ASSERT_EQ(open.all().size(), 1);
        EXPECT_GE(open.all()[0].start, std::exchange(last_end, open.all()[0].end));
    }
    EXPECT_LT(last_end, Clock::now());

    start();
    const Outcome refused = oresight(pulse);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("another oresight on this machine drives it"));
}

class BoardNozzles : public Nozzles {};
INSTANTIATE_TEST_SUITE_P(Each, BoardNozzles, testing::Values("board"),
                         [](const auto& each) { return each.param; });

TEST_P(BoardNozzles, ABadClockKeepsTheLaneFromBeingReady) {
    plug_in({.drift = 0.2});
    start_with(lane());
    await_alarm("nozzles_lost");
    EXPECT_THAT(daemon->err(), HasSubstr("its clock has jumped, or is more than 0.5% fast or slow"));
}

TEST_P(BoardNozzles, ThePlcSetsTheSpeedAndItsHandshakeIsRecorded) {
    plug_in();
    start_with(lane(far) + ", " + patient_plc, with_modbus);
    const Plc plc(address_of("modbus"));
    EXPECT_EQ(plc.write(63, 40), "");
    EXPECT_NE(plc.write(63, 30'000), "");
    EXPECT_TRUE(has_alarm("speed_refused"));
    EXPECT_EQ(lane_status()["nozzles"]["speed_m_s"], 0.04);
    send_waste(1);
    PlcLink(address_of("modbus")).take();
    EXPECT_EQ(plc.write(63, 0), "");
    EXPECT_EQ(lane_status()["nozzles"]["speed_m_s"], 0.05);
    send_waste(7);
    subscriber().next(2);
    EXPECT_EQ(stop(), 0);
    const std::vector<Json> lines = exported();
    EXPECT_EQ(lines.at(0).at("pieces").at(0).at("open_us"), 600'000);
    EXPECT_EQ(lines.at(0).at("plc"), "taken");
    EXPECT_EQ(lines.at(1).at("plc"), "missed");
    EXPECT_TRUE(lines.at(1).at("pieces").at(0).contains("fate"));
}

TEST_P(BoardNozzles, CheckSaysHowMuchDistanceIsNeeded) {
    configure(lane("count: 4, distance_mm: 20, lead_ms: 400"));
    const Outcome outcome = oresight({"check", "--config", config, "--no-device"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(
        outcome.err,
        HasSubstr("no shot can be on time; at 0.05 m/s and a lead of 400 ms it needs at least 33 mm"));
    configure(lane("count: 4, distance_mm: 33, lead_ms: 400"));
    EXPECT_THAT(oresight({"check", "--config", config, "--no-device"}).out,
                HasSubstr("33 mm or 660.0 ms after the camera"));
}

TEST_P(BoardNozzles, TheSorterTellsARightDistanceFromAWrongOneAndReplayAgrees) {
    configure(
        fmt::format("{}, geometry: {{mm_per_pixel: 1, speed_m_s: 0.1}}, archive: {{every: 1}}, "
                    "nozzles: {{eject_on: reject, count: 32, distance_mm: 150, board: '{}'}}",
                    listening, address));
    const auto sort_at = [this](const std::string& distance) {
        start();
        Outcome outcome = oresight({"sorter",
                                    "--connect",
                                    lane_status().at("source"),
                                    "--board",
                                    address,
                                    "--cameras",
                                    "1",
                                    "--size",
                                    "1056x32",
                                    "--mm-per-pixel",
                                    "1",
                                    "--speed-m-s",
                                    "0.1",
                                    "--nozzles",
                                    "32",
                                    "--seconds",
                                    "1.8",
                                    "--state-times",
                                    "--distance-mm",
                                    distance});
        EXPECT_EQ(stop(), 0);
        return outcome;
    };
    const Outcome right = sort_at("150");
    EXPECT_EQ(right.status, 0) << right.out << right.err;
    EXPECT_GT(right.lines().at(0)["waste"]["isolated_blown"], 3);

    const Json bins = right.lines().at(0);
    const auto reported = [&, rows = oresight({"report", "--config", config, "--from",
                                               to_iso(wall_now() - 1h), "--format", "jsonl"})
                                         .lines()](const char* key) {
        return std::transform_reduce(rows.begin(), rows.end(), 0, std::plus(),
                                     [&](const Json& row) { return row.at(key).get<int>(); });
    };
    EXPECT_EQ(reported("pieces_accepted"), bins["ore"]["pieces"]);
    EXPECT_EQ(reported("pieces_rejected"), bins["waste"]["pieces"]);
    EXPECT_EQ(reported("shots_fired"), bins["waste"]["blown"]);

    const std::vector<Json> live = exported();
    const Path recording = *std::filesystem::directory_iterator(folder / "state/archive/main");
    const Outcome replayed = oresight(
        {"replay", recording, "--config", config, "--backend", "cpu", "--pulses", folder / "pulses.csv"});
    ASSERT_EQ(replayed.lines().size(), live.size());
    for (std::size_t index = 0; index < live.size(); ++index) {
        Json pieces = live[index].at("pieces");
        for (Json& piece : pieces) piece.erase("fate");
        EXPECT_EQ(replayed.lines()[index].at("pieces"), pieces);
    }
    EXPECT_THAT(content_of(folder / "pulses.csv"),
                testing::ContainsRegex("^nozzle,open_us,for_us\n[0-9]+,[0-9]+,[0-9]+\n"));

    EXPECT_EQ(sort_at("200").status, 1);
}

}  // namespace
}  // namespace oresight::test
