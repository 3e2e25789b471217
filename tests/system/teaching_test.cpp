// What `teach` makes of material that one threshold and a cube cannot sort. All frames are synthetic.

#include <opencv2/imgproc.hpp>
#include <regex>

#include "tests/system/drawn_feed.hpp"

namespace oresight::test {
namespace {

using testing::AllOf;
using testing::Not;

/// Smooth and rough stones, each both darker and lighter than the belt.
class CoalAndGangue : public DrawnFeed {
protected:
    CoalAndGangue() { use_uneven_belt(); }

    DrawnStone coal() { return round_stone(cv::Scalar::all(++drawn_ % 2 == 0 ? 42 : 190), 3); }
    DrawnStone gangue() { return round_stone(cv::Scalar::all(++drawn_ % 2 == 0 ? 42 : 190), 12); }
    void teach_buckets() {
        record("good", 30, [&] { return Stones{coal()}; });
        record("bad", 30, [&] { return Stones{gangue()}; });
        const Outcome outcome = teach();
        ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
        EXPECT_THAT(outcome.out, HasSubstr("by colour, texture, size and shape"));
    }
    Json result_on(const Stones& stones) {
        record("one", 1, [&] { return stones; });
        return replay("one").at(0);
    }

private:
    int drawn_ = 0;
};

TEST_F(CoalAndGangue, AreFoundOnAnUnevenBeltAndToldApartByTextureAlikeOnBothBackEnds) {
    teach_buckets();
    EXPECT_THAT(decisions_on(20, [&] { return Stones{coal()}; }), are_all("accept"));
    EXPECT_THAT(decisions_on(20, [&] { return Stones{gangue()}; }), are_all("reject"));
    std::vector<Json> on_device = replay("unseen", "opencl");
    for (Json& result : on_device) EXPECT_EQ(std::exchange(result.at("backend"), "cpu"), "opencl");
    EXPECT_EQ(on_device, replay("unseen"));
    EXPECT_THAT(oresight({"explain", folder / "unseen", "1", "--recipe", folder / "recipe.yaml", "--out",
                          folder / "why.png"})
                    .out,
                testing::ContainsRegex("class bad, decided by more [a-z ]*(grain|texture|spread)"));

    EXPECT_THAT(
        decisions_on(10,
                     [&] {
                         Stones dust;
                         while (dust.size() < 30) {
                             dust.push_back(at(coal(), {random.uniform(5, 315), random.uniform(5, 259)}, 3));
                         }
                         return dust;
                     }),
        are_all("empty"));

    for (const cv::Scalar& change : {cv::Scalar(0.85, 1, 1.15), cv::Scalar::all(0.6)}) {
        light = change;
        EXPECT_THAT(decisions_on(10, [&] { return Stones{coal()}; }), are_all("accept"));
        EXPECT_THAT(decisions_on(10, [&] { return Stones{gangue()}; }), are_all("reject"));
    }
    light = {1, 1, 0.4};
    EXPECT_THAT(decisions_on(3, [&] { return Stones{coal()}; }), are_all("reference_lost"));
}

TEST_F(CoalAndGangue, EachGetsAVerdictOfItsOwnAndAStrangerIsUnknown) {
    teach_buckets();
    for (const int second : {230, 158}) {
        const Json result = result_on({at(coal(), {90, 130}, 36), at(gangue(), {second, 130}, 36)});
        EXPECT_EQ(result.at("decision"), "mixed");
        EXPECT_THAT(across(result, "class"), ElementsAre("good", "bad")) << result;
    }
    EXPECT_THAT(across(result_on({at(coal(), {150, 10}, 36)}), "cut"), ElementsAre(true));

    const Json stranger = result_on({round_stone({200, 120, 40}, 3)});
    EXPECT_EQ(stranger.at("decision"), "reject");
    EXPECT_THAT(across(stranger, "class"), ElementsAre("unknown"));
    EXPECT_THAT(oresight({"explain", folder / "one", "1", "--recipe", folder / "recipe.yaml", "--out",
                          folder / "why.png"})
                    .out,
                testing::ContainsRegex("class unknown, with far [a-z ]*(blueness|redness)"));
}

TEST_F(CoalAndGangue, TheModelIsCheckedCoveredByTheHashAndArchivedWithItsFrames) {
    teach_buckets();
    start_with(listening + ", archive: {every: 1}"s);
    Client cameras = sender();
    const Json live = send(cameras, {gangue()});
    await("the archive", [&] { return lane_status().at("archive").at("saved") == 1; });
    stop();
    Path saved;
    for (const Path& file : std::filesystem::recursive_directory_iterator(folder / "state/archive")) {
        if (file.filename() == "recipe.yaml") saved = file;
    }
    const Json again = oresight({"replay", saved.parent_path(), "--recipe", saved}).lines().at(0);
    EXPECT_EQ(again.at("pieces"), live.at("pieces"));
    EXPECT_EQ(again.at("recipe_hash"), live.at("recipe_hash"));

    const std::string model = content_of(folder / "model.json");
    const auto checked_with = [&](const std::string& from, const std::string& to) {
        folder.write("model.json", std::regex_replace(model, std::regex(from), to));
        const Outcome outcome = oresight({"check", "--recipe", folder / "recipe.yaml"});
        return outcome.out + outcome.err;
    };
    const std::string hash = live.at("recipe_hash");
    EXPECT_THAT(checked_with("\n", "\r\n"), HasSubstr(hash));
    EXPECT_THAT(checked_with("\"doubt\":8", "\"doubt\":9"), AllOf(HasSubstr("hash"), Not(HasSubstr(hash))));
    EXPECT_THAT(checked_with("\"version\": 1", "\"version\": 2"), HasSubstr("it has version 2"));
    EXPECT_THAT(checked_with("\"weights\":.", "\"weights\":[1,"), HasSubstr("model.json: it is damaged"));
    EXPECT_THAT(checked_with("\"inputs\"", ""), HasSubstr("not a whole model"));
}

TEST_F(CoalAndGangue, WhatIsMissedCountsAsLostInTeachingAndInReplay) {
    int frames = 0;
    record("good", 20, [&] { return ++frames % 4 == 0 ? Stones() : Stones{coal()}; });
    record("bad", 20, [&] { return Stones{gangue()}; });
    EXPECT_THAT(teach().out,
                AllOf(HasSubstr("Recovery 75.0%"), HasSubstr("5 pieces were missed"), HasSubstr("good/12")));
    EXPECT_THAT(oresight({"replay", "--accept", folder / "good", "--reject", folder / "bad", "--recipe",
                          folder / "recipe.yaml"})
                    .err,
                HasSubstr("recovery 75.0%"));
    EXPECT_THAT(teach({"--recovery", "98"}).err, HasSubstr("the most on these pieces is 75.0%"));
}

TEST_F(CoalAndGangue, AnAimMovesTheLimitAndSaysWhatItCosts) {
    record("good", 60, [&] { return Stones{round_stone(cv::Scalar::all(190), random.uniform(3.0, 9.0))}; });
    record("bad", 60, [&] { return Stones{round_stone(cv::Scalar::all(190), random.uniform(7.0, 14.0))}; });
    const auto limit = [&] {
        const std::string recipe = content_of(folder / "recipe.yaml");
        return std::stod(recipe.substr(recipe.find("min_score: ") + 11));
    };
    EXPECT_THAT(teach({"--purity", "100"}).out,
                AllOf(HasSubstr("and purity 100.0%"), HasSubstr("Without --purity")));
    const double strict = limit();
    EXPECT_THAT(teach({"--recovery", "98%"}).out, testing::ContainsRegex("Recovery (98|100)"));
    EXPECT_LT(limit(), strict);
    EXPECT_THAT(teach({"--purity", "0.95"}).err, HasSubstr("as in 95"));
}

TEST_F(CoalAndGangue, AFailedLessonLeavesTheWorkingRecipe) {
    const std::string before = content_of(folder / "recipe.yaml");
    for (const char* bucket : {"good", "bad"}) record(bucket, 20, [&] { return Stones{coal()}; });
    const Outcome outcome = teach();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("cannot separate"), HasSubstr("the recipe that is there stays")));
    for (const char* bucket : {"good", "bad"}) record(bucket, 6, [] { return Stones(); });
    EXPECT_THAT(teach().err, HasSubstr("no piece stands out"));
    remove_all(folder / "good");
    folder.write("good/front/1.pgm", "P5 2 1 255 ab");
    EXPECT_THAT(teach().err, HasSubstr("with --single-channel"));
    EXPECT_EQ(content_of(folder / "recipe.yaml"), before);
}

TEST_F(CoalAndGangue, WithNoColourNoiseATintMakesNoStrangersAndAMissedStoneIsSuspect) {
    cameras_in_use = 2;
    cv::Scalar tint = cv::Scalar::all(1);
    std::optional<Side> misses;
    camera = [&](cv::Mat3b& picture, Side side) {
        if (side == misses) cv::flip(picture_of({}), picture, side == back ? 1 : 0);
        cv::transform(picture, picture, cv::Matx33f::all(1.0F / 3));
        cv::multiply(picture, tint, picture);
    };
    teach_buckets();
    tint = {0.85, 1, 1.15};
    EXPECT_THAT(decisions_on(8, [&] { return Stones{coal()}; }), are_all("accept"));
    for (const Side side : both_sides) {
        misses = side;
        EXPECT_THAT(decisions_on(4, [&] { return Stones{coal()}; }), are_all("pieces_missed"));
    }
}

TEST_F(CoalAndGangue, OneLampThatDimsStopsTheLaneUntilItIsMended) {
    teach_buckets();
    start_with(listening);
    Client cameras = sender();
    const Draw feed = [&] { return Stones{coal()}; };
    for (const int columns : {60, 130, 230}) {
        camera = [=](cv::Mat3b& picture, Side) { picture.colRange(0, columns) *= 0.7; };
        EXPECT_EQ(suspicion_after(12, cameras, feed), "reference_lost") << columns;
        EXPECT_EQ(lane_status().at("ready"), false);
        camera = [](cv::Mat3b&, Side) {};
        EXPECT_EQ(suspicion_after(40, cameras, feed), "") << columns;
    }
    for (int slab = 0; slab < 20; ++slab) {
        const Json result =
            send(cameras,
                 {at(round_stone({200, 120, 40}), {random.uniform(110, 210), 70}, random.uniform(80, 110))});
        EXPECT_THAT(across(result, "class"), ElementsAre("unknown"));
        EXPECT_FALSE(result.contains("suspect")) << "large strangers are no lamp";
    }
}

TEST_F(CoalAndGangue, ALampThatDimsOnlyTheBackViewStopsTheLaneToo) {
    cameras_in_use = 2;
    teach_buckets();
    start_with(listening);
    Client cameras = sender();
    const Draw feed = [&] { return Stones{coal()}; };
    for (const int columns : {90, 160, 230}) {
        EXPECT_EQ(suspicion_after(40, cameras, feed), "") << columns;
        // The whole light flickers, so that each part in turn is as bright as it was taught.
        camera = [=, pairs = 0](cv::Mat3b& picture, Side side) mutable {
            if (side == back && ++pairs % 2 == 0) picture *= 1.3;
            picture.colRange(0, columns) *= side == back ? 0.7 : 1;
        };
        EXPECT_NE(suspicion_after(32, cameras, feed), "") << columns;
        EXPECT_THAT(status().at("alarms").dump(), HasSubstr("a part of the back camera's view")) << columns;
        camera = [](cv::Mat3b&, Side) {};
    }
}

TEST_F(CoalAndGangue, StonesThatPassADustyPlaceDoNotAddUpToALamp) {
    cameras_in_use = 2;
    teach_buckets();
    start_with(listening + std::string(", health: {ignore: cameras_out_of_step}"));
    Client cameras = sender();
    for (int pair = 0; pair < 90; ++pair) {
        const double share = pair % 3 == 0 ? 0.6 : 0.88;
        camera = [=](cv::Mat3b& picture, Side side) { picture.colRange(0, 90) *= side == back ? share : 1; };
        ASSERT_NE(send(cameras, {coal()}).value("suspect", ""), "reference_lost") << pair;
    }
}

/// Ore and waste that cast shadows on a light belt.
class ShadowedFeed : public CoalAndGangue {
protected:
    ShadowedFeed() {
        background.setTo(cv::Scalar::all(210));
        record("good", 20, [&] { return with_shadow(round_stone(ore, 4)); });
        record("bad", 20, [&] { return with_shadow(round_stone({90, 40, 40}, 4)); });
    }

    DrawnStone grey(cv::Point centre, int radius) {
        return at(round_stone(cv::Scalar::all(160), 0), centre, radius);
    }
    Stones with_shadow(const DrawnStone& stone) {
        return {grey(stone.centre + cv::Point(9, 9), stone.half_axes.height), stone};
    }
    Stones ore_beside_grey() {
        Stones stones = with_shadow(at(round_stone(ore, 4), {80, 100}, 36));
        stones.push_back(grey({230, 130}, 36));
        return stones;
    }

    const cv::Scalar ore{40, 110, 150};
};

TEST_F(ShadowedFeed, AGreyStoneIsNotTakenForAShadowNorASlabForTheLight) {
    ASSERT_EQ(teach({"--classifier"}).status, 0);
    EXPECT_THAT(across(result_on({round_stone(cv::Scalar::all(160), 0)}), "class"), ElementsAre("unknown"));
    EXPECT_EQ(result_on({}).at("decision"), "empty");
    EXPECT_EQ(result_on(ore_beside_grey()).at("decision"), "accept") << "beside a lone stone, it is a stain";
    EXPECT_THAT(across(result_on({grey({160, 130}, 40), at(round_stone(ore, 4), {160, 130}, 11)}), "width"),
                ElementsAre(testing::Gt(70)))
        << "a fleck does not stand for its stone";
    EXPECT_THAT(across(result_on({grey({20, 130}, 36)}), "class"), ElementsAre("unknown"));
    EXPECT_THAT(result_on({grey({-15, 130}, 36)}).at("pieces"), IsEmpty())
        << "it may be a neighbour's shadow";

    const Json slab = result_on({at(round_stone(cv::Scalar::all(110), 0), {160, 132}, 140)});
    EXPECT_THAT(across(slab, "class"), ElementsAre("unknown"));
    EXPECT_THAT(across(slab, "x"), ElementsAre(testing::AllOf(testing::Gt(150), testing::Lt(170))));
}

TEST_F(ShadowedFeed, AGreyStoneIsFoundInACrowdUnlessTeachingShowedStrayShadows) {
    for (const bool has_strays : {false, true}) {
        for (const auto& [bucket, colour] : {std::pair("good", ore), {"bad", {90, 40, 40}}}) {
            record(bucket, 20, [&, colour = colour, frames = 0]() mutable {
                Stones stones;
                for (const int x : {55, 160, 255}) {
                    const cv::Point centre(x + random.uniform(-10, 10), random.uniform(50, 200));
                    const Stones own =
                        with_shadow(at(round_stone(colour, 4), centre, random.uniform(28, 38)));
                    stones.insert(stones.end(), own.begin(), own.end());
                    if (has_strays && x == 160 && ++frames % 4 == 0) {
                        stones.push_back(grey({x, (centre.y + 110) % 220 + 20}, 18));
                    }
                }
                return stones;
            });
        }
        const Outcome taught = teach({"--classifier"});
        ASSERT_EQ(taught.status, 0);
        EXPECT_EQ(taught.out.find("lie apart from any piece") != std::string::npos, has_strays) << taught.out;
        EXPECT_EQ(result_on(ore_beside_grey()).at("decision"), has_strays ? "accept" : "mixed");
    }
}

TEST_F(ShadowedFeed, AGreyStoneIsFoundInAStreamHoweverItIsCut) {
    ASSERT_EQ(teach({"--classifier", "--stream"}).status, 0);
    const cv::Mat belt = picture_of(ore_beside_grey());
    for (const int rows : {4, 24, belt.rows}) {
        const std::string name = fmt::format("strips{}", rows);
        for (int top = 0; top < belt.rows; top += rows) {
            put(name, front, top / rows, belt.rowRange(top, top + rows));
        }
        std::vector<Json> classes;
        for (const Json& result : replay(name)) {
            std::ranges::copy(across(result, "class"), std::back_inserter(classes));
        }
        EXPECT_THAT(classes, testing::UnorderedElementsAre("good", "unknown")) << rows;
    }
}

using Pebbles = DrawnFeed;

TEST_F(Pebbles, AreToldApartByShapeFromCrowdedBucketsAndALongOneIsNotCutUp) {
    use_dark_chute();
    background = cv::repeat(background, 2, 2);
    cameras_in_use = 2;
    const auto pebble = [&](cv::Point centre, bool is_long) {
        DrawnStone stone = at(round_stone({90, 110, 130}, 5), centre, random.uniform(22, 30));
        if (is_long) stone.half_axes = {stone.half_axes.width * 8 / 5, stone.half_axes.height * 5 / 8};
        return stone;
    };
    const auto crowd = [&](bool is_long) {
        Stones stones;
        for (int place = 0; place < 20; ++place) {
            if (random.uniform(0, 4) == 0) continue;
            stones.push_back(
                pebble({place % 5 * 120 + random.uniform(65, 85), place / 5 * 120 + random.uniform(65, 85)},
                       is_long));
        }
        return stones;
    };
    record("good", 5, [&] { return crowd(false); });
    record("bad", 5, [&] { return crowd(true); });
    EXPECT_THAT(teach().out, AllOf(HasSubstr("100.0%"), HasSubstr("mirrored, moved 0 right and 0 down")));
    EXPECT_THAT(decisions_on(2, [&] { return crowd(false); }), are_all("accept"));
    EXPECT_THAT(decisions_on(2, [&] { return crowd(true); }), are_all("reject"));

    DrawnStone rod = pebble({400, 300}, true);
    rod.half_axes = {150, 14};
    record("one", 1, [&] {
        return Stones{at(pebble({}, false), {100, 100}, 26), at(pebble({}, false), {149, 100}, 26), rod};
    });
    EXPECT_THAT(across(replay("one").at(0), "decision"), ElementsAre("accept", "accept", "reject"));
}

}  // namespace
}  // namespace oresight::test
