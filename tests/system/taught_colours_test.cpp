// A taught colour rule when the light or a camera changes, or stones touch. All frames are synthetic.

#include <opencv2/imgproc.hpp>

#include "tests/system/drawn_feed.hpp"

namespace oresight::test {
namespace {

/// Ore that a colour rule sorts, on a dark chute.
class SpottedOre : public DrawnFeed {
protected:
    SpottedOre() { use_dark_chute(); }

    DrawnStone waste() { return round_stone({90, 90, 100}); }
    DrawnStone ore() {
        DrawnStone stone = waste();
        stone.spot = {200, 150, 90};
        return stone;
    }
    void teach_colours() {
        record("good", 30, [&] { return Stones{ore()}; });
        record("bad", 30, [&] { return Stones{waste()}; });
        const Outcome outcome = teach();
        ASSERT_THAT(outcome.out, HasSubstr("colours of the good pieces")) << outcome.err;
    }
    /// How many pairs it takes until a result is suspect for that reason.
    int pairs_until(const char* alarm, Client& cameras) {
        int pairs = 1;
        while (send(cameras, {pairs % 2 == 0 ? ore() : waste()}).value("suspect", "") != alarm &&
               pairs < 1000) {
            ++pairs;
        }
        return pairs;
    }
};

TEST_F(SpottedOre, KeepsAColourRuleThatPartsStonesAndTakesABackCameraOfAnotherResolution) {
    cameras_in_use = 2;
    camera = [](cv::Mat3b& picture, Side side) {
        if (side == back) cv::resize(picture, picture, {480, 396}, 0, 0, cv::INTER_NEAREST);
    };
    teach_colours();
    EXPECT_THAT(content_of(folder / "recipe.yaml"), HasSubstr("back_frame: {width: 480, height: 396}"));
    record("one", 1, [&] { return Stones{at(ore(), {90, 130}, 36), at(waste(), {158, 130}, 36)}; });
    const Json result = replay("one").at(0);
    EXPECT_THAT(across(result, "decision"), ElementsAre("accept", "reject"));
    EXPECT_NEAR(across(result, "sum_back").at(0), across(result, "sum_front").at(0), 50);

    folder.write("recipe.yaml", "cube: cube.csv");
    EXPECT_THAT(oresight({"replay", folder / "one", "--recipe", folder / "recipe.yaml"}).out,
                HasSubstr("the front frame is 320x264, and the back frame 480x396; if that is right, say so "
                          "in the recipe's 'frame' and 'back_frame'"));
}

TEST_F(SpottedOre, IsCorrectedFromAReferencePatch) {
    background(cv::Rect(4, 4, 24, 40)).setTo(cv::Scalar::all(160));
    teach_colours();
    light = {0.8, 0.95, 1.15};
    EXPECT_THAT(decisions_on(10, [&] { return Stones{ore()}; }), are_all("accept"));
    EXPECT_THAT(decisions_on(10, [&] { return Stones{waste()}; }), are_all("reject"));

    start_with(listening);
    Client cameras = sender();
    light = cv::Scalar::all(1.8);
    EXPECT_LE(pairs_until("reference_lost", cameras), 11);
    await_alarm("reference_lost");
}

TEST_F(SpottedOre, OneOfSeveralLampsThatDimsStopsTheLane) {
    for (const int left : {4, 292}) background(cv::Rect(left, 4, 24, 120)).setTo(cv::Scalar::all(160));
    teach_colours();
    start_with(listening);
    Client cameras = sender();
    const Draw feed = [&] { return Stones{ore()}; };
    EXPECT_EQ(suspicion_after(40, cameras, feed), "");
    camera = [](cv::Mat3b& picture, Side) { picture.colRange(0, 120) *= 0.7; };
    EXPECT_EQ(suspicion_after(32, cameras, feed), "reference_lost");
    EXPECT_THAT(status().at("alarms").dump(), HasSubstr("a part of the front camera's view"));
    camera = [](cv::Mat3b&, Side) {};
    EXPECT_EQ(suspicion_after(40, cameras, feed), "");
}

TEST_F(SpottedOre, WithNoReferenceAChangeOfLightOrToGreyStopsTheLane) {
    teach_colours();
    start_with(listening);
    Client cameras = sender();
    for (int pair = 0; pair < 100; ++pair) {
        ASSERT_FALSE(send(cameras, {pair < 30 ? ore() : waste()}).contains("suspect"));
    }
    light = {0.85, 1, 1.15};
    EXPECT_LT(pairs_until("light_changed", cameras), 1000);
    EXPECT_EQ(lane_status().at("ready"), false);
    light = cv::Scalar::all(1);
    EXPECT_LT(pairs_until("", cameras), 1000);

    camera = [](cv::Mat3b& picture, Side) { cv::transform(picture, picture, cv::Matx33f::all(1.0F / 3)); };
    EXPECT_LT(pairs_until("camera_grey", cameras), 1000);
    await_alarm("camera_grey");
}

TEST_F(SpottedOre, ACameraThatMissesStonesMakesThemSuspectAndACollapseIsAnAlarm) {
    cameras_in_use = 2;
    teach_colours();
    start_with(listening);
    Client cameras = sender();
    for (int pair = 0; pair < 60; ++pair) send(cameras, {pair % 2 == 0 ? ore() : waste()});
    EXPECT_THAT(alarms_raised(), testing::IsEmpty());
    for (int pair = 0; pair < 50; ++pair) send(cameras, {waste()});
    await_alarm("accept_rate_low");

    std::optional<Side> misses;
    camera = [&](cv::Mat3b& picture, Side side) {
        if (side == misses) picture = picture_of({});
    };
    for (int pair = 0; pair < 21; ++pair) {
        misses = pair % 3 > 0 ? std::nullopt : std::optional(pair < 6 ? back : front);
        const Json result = send(cameras, {ore()});
        EXPECT_TRUE(!misses || result.contains("suspect")) << result;
    }
    EXPECT_TRUE(has_alarm("pieces_missed"));
}

}  // namespace
}  // namespace oresight::test
