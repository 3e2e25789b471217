#include "kernels/host.hpp"
#include "service/simulation/gige/pixel_writer.hpp"
#include "service/simulation/synthetic_feed.hpp"
#include "tests/cameras/camera_line.hpp"

namespace oresight::test {
namespace {

using CameraFrames = CameraLine;

TEST_F(CameraFrames, SeventyThousandTriggersEqualTheirReplayThroughLossAndARestart) {
    constexpr std::uint64_t triggers = 70'000;
    const std::vector<Json> expected = replayed();
    settings.triggers = triggers;
    settings.triggers_a_second = is_sanitized ? 400 : 2000;
    settings.misses_every = 997;
    rig = start_rig(settings);
    start_with(both + std::string(", pair_timeout_ms: 5000"));
    Client client = subscriber();

    await_trigger(5000);
    rig->set_power(back, false);
    await_trigger(7000);
    rig->set_power(back, true);
    await("the back camera", [this] { return lane_status()["links"]["back"]["frames"] > 10'000; });
    for (const Side side : both_sides) rig->lose_packets(side, 0.003);
    for (std::uint64_t share = 1; share <= 4; ++share) await_trigger(share * (triggers - 2000) / 4);
    for (const Side side : both_sides) rig->lose_packets(side, 0);

    std::map<std::string, std::uint64_t> outcomes;
    for (std::uint64_t trigger = 1; trigger <= triggers; ++trigger) {
        const Json result = client.next();
        ASSERT_EQ(result.at("frame"), std::to_string(trigger));
        ++outcomes[result.value("error", "verdict")];
        if (result.contains("error")) continue;
        ASSERT_EQ(numbers_of(result), numbers_of(expected.at(trigger % loop))) << trigger;
    }
    fmt::print("{}\n", Json(outcomes).dump());
    EXPECT_GT(outcomes["verdict"], triggers / 2);
    EXPECT_GT(outcomes["unreadable"], 1000);
    EXPECT_GT(outcomes["missing_back"], 1000);
    const Json links = lane_status()["links"];
    EXPECT_GT(links["front"]["frames"], 65'535);
    EXPECT_GT(links["front"]["lost_packets"], 0);
    EXPECT_THAT(message_of("packets_lost"), testing::HasSubstr("the MTU"));
    EXPECT_EQ(stop(), 0);
    EXPECT_TRUE(client.next().is_null());
}

// While the cameras' clocks are in doubt, the results' numbers may slip against the triggers.
TEST_F(CameraFrames, AnOverloadMixesNoPairAndVerdictsResumeAfterIt) {
    std::set<Json> true_pairs;
    for (const Json& result : replayed()) true_pairs.insert(numbers_of(result));
    settings.triggers_a_second = is_sanitized ? 400 : 1000;
    rig = start_rig(settings);
    start_with(both);
    await_trigger(1000);
    std::vector<std::jthread> load(8 * static_cast<std::size_t>(usable_cores()));
    for (std::jthread& thread : load) {
        thread = std::jthread([](const std::stop_token& stop) {
            while (!stop.stop_requested()) continue;
        });
    }
    await_trigger(2500);
    rig->set_power(back, false);
    await_trigger(2800);
    rig->set_power(back, true);
    await_trigger(6000);
    load.clear();

    const std::uint64_t calm_from = rig->trigger();
    Client client = subscriber();
    std::map<std::string, std::uint64_t> outcomes;
    for (std::uint64_t in_a_row = 0, count = 0; in_a_row < 1000 || count < calm_from; ++count) {
        const Json result = client.next();
        ++outcomes[result.value("error", "verdict")];
        in_a_row = result.contains("error") ? 0 : in_a_row + 1;
        ASSERT_TRUE(in_a_row == 0 || true_pairs.contains(numbers_of(result))) << result;
        ASSERT_LT(count, calm_from + 60'000) << Json(outcomes);
    }
    fmt::print("{}\n", Json(outcomes).dump());
}

class CameraClocks : public CameraLine, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Readable, CameraClocks, testing::Bool());

TEST_P(CameraClocks, PairFramesThoughOneCameraMissesTriggers) {
    const std::vector<Json> expected = replayed();
    settings.has_clocks = GetParam();
    // By their arrivals, these frames would pair with the next trigger's.
    if (settings.has_clocks) settings.last_readout = 8ms;
    settings.misses_every = 7;
    rig = start_rig(settings);
    start_with(both);
    Client client = subscriber();
    for (int count = 0; count < 100; ++count) {
        const Json result = next_verdict(client);
        const std::uint64_t trigger = std::stoul(result.value("frame", ""));
        ASSERT_NE(trigger % 7, 0);
        ASSERT_EQ(numbers_of(result), numbers_of(expected.at(trigger % loop))) << trigger;
    }
}

TEST_F(CameraFrames, CamerasThatStopPairingAreStartedAnew) {
    settings.triggers_a_second = 10;
    rig = start_rig(settings);
    // A late frame's partner is waited for that long.
    start_with(both + std::string(", pair_timeout_ms: 1000"));
    Client client = subscriber();
    next_verdict(client);
    rig->step_clock(back, -30ms);
    await("the new start", [this] { return daemon->err().find("started anew") != std::string::npos; });
    Client later = subscriber("");
    EXPECT_TRUE(next_verdict(later).contains("sum"));
}

TEST_F(CameraFrames, EachFormatIsRecordedAsTheSamePicture) {
    // No interpolation changes a picture of one colour, and any other pattern or order would.
    settings.draw = [](std::uint64_t, Side, std::span<std::uint8_t> pixels) {
        for (std::size_t index = 0; index < pixels.size(); ++index) {
            pixels[index] = std::array<std::uint8_t, 3>{21, 130, 249}[index % 3];
        }
    };
    settings.addresses = {"127.0.0.1"};
    rig = start_rig(settings);
    for (const CameraFormat& format : camera_formats()) {
        configure(fmt::format("cameras: {{front: {{address: 127.0.0.1, features: {{PixelFormat: {}}}}}}}",
                              format.name));
        const Outcome outcome =
            oresight({"record", folder / format.name, "--config", config, "--pairs", "1"});
        ASSERT_EQ(outcome.status, 0) << format.name << outcome.err;
        const std::string file =
            content_of(*std::filesystem::directory_iterator(folder / format.name / "front"));
        const std::string pixel = format.channels == "G" ? "\x82\x82\x82" : "\x15\x82\xf9";
        std::string pixels;
        while (pixels.size() < size.pixels() * bytes_per_pixel) pixels += pixel;
        EXPECT_TRUE(file.ends_with(pixels)) << format.name;
    }
}

TEST_F(CameraFrames, TwoLineScanCamerasGiveThePiecesOfTheirReplay) {
    const std::string recipe = SOURCE_FOLDER "/models/demo/bulk/stream.yaml";
    ASSERT_EQ(
        oresight({"simulate", folder / "belt", "--scene", "stream", "--size", "352x32", "--pairs", "60"})
            .status,
        0);
    const std::vector<Json> expected = oresight({"replay", folder / "belt", "--recipe", recipe}).lines();
    std::filesystem::copy(SOURCE_FOLDER "/models/demo/bulk/cube.csv", folder.path(),
                          std::filesystem::copy_options::overwrite_existing);
    folder.write("recipe.yaml", content_of(recipe));
    const SyntheticFeed feed({.size = {352, 32}, .is_stream = true});
    settings.size = {352, 32};
    settings.triggers_a_second = 50;
    settings.draw = [&](std::uint64_t strip, Side side, std::span<std::uint8_t> pixels) {
        feed.draw(strip, side, pixels);
    };
    rig = start_rig(settings);
    start_with(both);
    Client client = subscriber();
    std::size_t pieces = 0;
    // One camera may start some strips after the other, and the last strip of a replay closes its stream.
    for (const Json& result : client.next(59)) {
        const std::size_t strip = std::stoul(result.value("frame", ""));
        if (strip < 30) continue;
        EXPECT_EQ(result.at("pieces"), expected.at(strip - 1).at("pieces")) << strip;
        pieces += result.at("pieces").size();
    }
    EXPECT_GT(pieces, 20);
    rig.reset();
}

TEST_F(CameraFrames, ALineScanCameraGivesItsBeltsPiecesAndNoSilentBreak) {
    const SyntheticFeed feed({.size = {352, 32}, .is_stream = true});
    folder.write("recipe.yaml",
                 "cube: " SOURCE_FOLDER
                 "/models/demo/bulk/cube.csv\ncube_classes: class\ncameras: 1\npieces: {stream: true}\n");
    settings = {.addresses = {"127.0.0.1"},
                .size = {352, 32},
                .triggers_a_second = 200,
                .triggers = 100,
                .draw = [&](std::uint64_t strip, Side side,
                            std::span<std::uint8_t> pixels) { feed.draw(strip - 1, side, pixels); },
                .misses_every = 56};
    rig = start_rig(settings);
    start_with("cameras: {front: {address: 127.0.0.1}}");
    Client client = subscriber();
    std::size_t pieces = 0;
    std::size_t true_pieces = 0;
    // 55 strips end between two rows of pieces.
    for (std::uint64_t strip = 0; strip < 55; ++strip) {
        pieces += client.next().at("pieces").size();
        for (const auto& piece : feed.pieces_in(strip)) true_pieces += piece.y >= 0 && piece.y < 32 ? 1 : 0;
    }
    EXPECT_EQ(pieces, true_pieces);
    EXPECT_EQ(brief(client.next()), "56 missing_front");
    await_trigger(100);
    rig.reset();
}

}  // namespace
}  // namespace oresight::test
