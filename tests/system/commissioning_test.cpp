#include <opencv2/imgproc.hpp>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

struct Material {
    cv::Scalar background;
    cv::Scalar stone;
    cv::Scalar patch;
};
const Material glowing_ore{{6, 6, 6}, {70, 42, 55}, {220, 160, 110}};
const Material spotted_beans{{215, 212, 210}, {80, 130, 150}, {30, 40, 70}};

class Commissioning : public Line {
protected:
    enum class Content { nothing, plain, patched };

    /// Synthetic frames with noise, and in the patch's colour a wall on the front and dirt on the back.
    void fill(const std::string& bucket, const Material& material, Content content, int pairs = 12,
              double light = 1) {
        for (int id = 1; id <= pairs; ++id) {
            const cv::Point centre(random_.uniform(120, 220), random_.uniform(100, 170));
            const int radius = random_.uniform(30, 60);
            for (const Side side : both_sides) {
                cv::Mat frame(270, 320, CV_32FC3, material.background);
                frame(side == front ? cv::Rect(0, 0, 20, 270) : cv::Rect(290, 21, 7, 7)) = material.patch;
                if (content != Content::nothing) {
                    cv::circle(frame, centre, radius, material.stone, cv::FILLED);
                }
                if (content == Content::patched) {
                    cv::circle(frame, centre, radius / 3, material.patch, cv::FILLED);
                }
                cv::Mat noise(frame.size(), CV_32FC3);
                random_.fill(noise, cv::RNG::NORMAL, 0, 2);
                cv::Mat(frame * light + noise).convertTo(frame, CV_8UC3);
                folder.write(Path(bucket) / name_of(side) / fmt::format("{}.bmp", id),
                             encode(".bmp", {320, 270}, CV_8UC3, frame.data));
            }
        }
    }
    void fill_buckets(const Material& material, Content good, Content bad) {
        fill("good", material, good);
        fill("bad", material, bad);
        fill("none", material, Content::nothing, 4);
    }
    Outcome teach(Words more = {}) {
        more.insert(more.begin(), {"teach", "--accept", folder / "good", "--reject", folder / "bad",
                                   "--empty", folder / "none", "--out", folder / "taught"});
        return oresight(more);
    }
    /// On frames that teaching has not seen, under a little more and a little less light.
    std::set<std::string> decisions_on(const Material& material, Content content) {
        std::set<std::string> decisions;
        for (const double light : {0.96, 1.04}) {
            fill("unseen", material, content, 5, light);
            for (const Json& result :
                 oresight({"replay", folder / "unseen", "--recipe", folder / "taught/recipe.yaml"}).lines()) {
                decisions.insert(result.at("decision").get<std::string>());
                EXPECT_TRUE(content != Content::nothing || result.at("sum") == 0)
                    << "the background or the dirt was learnt";
            }
        }
        return decisions;
    }
    void expect_sorting(const Material& material, Content good, Content bad) {
        EXPECT_THAT(decisions_on(material, good), ElementsAre("accept"));
        EXPECT_THAT(decisions_on(material, bad), ElementsAre("reject"));
        EXPECT_THAT(decisions_on(material, Content::nothing), ElementsAre("empty"));
    }

private:
    cv::RNG random_;
};

TEST_F(Commissioning, TeachesGlowingOreOnADarkChuteTheSameEachTimeAndNeverOverwrites) {
    fill_buckets(glowing_ore, Content::patched, Content::plain);
    fill("good", glowing_ore, Content::nothing, 1);
    const Outcome outcome = teach();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("purity 100.0%"), HasSubstr("front mask"),
                                            HasSubstr("back mask"), HasSubstr("1 pieces were missed")));
    expect_sorting(glowing_ore, Content::patched, Content::plain);
    EXPECT_THAT(teach().err, HasSubstr("already exists"));
    EXPECT_EQ(teach({"--force"}).out, outcome.out);
}

TEST_F(Commissioning, TeachesAClassifierWhereOnlyTheBadPiecesHaveTellingColours) {
    fill_buckets(spotted_beans, Content::plain, Content::patched);
    EXPECT_THAT(teach().out, HasSubstr("by colour, texture, size and shape"));
    expect_sorting(spotted_beans, Content::plain, Content::patched);
}

TEST_F(Commissioning, PrefersTheGlowToAShadeThatOnlyHappensToDiffer) {
    // The simulator's veins cover the brightest shade of its stones, so only waste shows that shade.
    for (const auto& [bucket, kind] : {std::pair{"good", "accept"}, {"bad", "reject"}, {"none", "empty"}}) {
        oresight({"simulate", folder / bucket, "--only", kind, "--size", "400x300"});
    }
    EXPECT_THAT(teach().out, HasSubstr("colours of the good pieces"));
}

TEST_F(Commissioning, FindsPiecesThatShowInOneChannelAndWasteThatIsDim) {
    const Material bright{{5, 5, 5}, {5, 5, 200}, {5, 5, 200}};
    const Material dim{{5, 5, 5}, {5, 5, 32}, {5, 5, 200}};
    fill("good", bright, Content::plain);
    fill("bad", dim, Content::plain);
    fill("none", dim, Content::nothing, 8);
    fill("none", bright, Content::plain, 1);
    EXPECT_THAT(teach().out, testing::AllOf(HasSubstr("red > "), HasSubstr("1 of the 8 pairs of")));
    EXPECT_THAT(decisions_on(bright, Content::plain), ElementsAre("accept"));
    EXPECT_THAT(decisions_on(dim, Content::plain), ElementsAre("reject"));
}

TEST_F(Commissioning, SaysWhenColourCannotSeparateTheClasses) {
    fill("good", glowing_ore, Content::patched, 30);
    fill("bad", glowing_ore, Content::patched, 30);
    fill("none", glowing_ore, Content::nothing, 2);
    const Outcome outcome = teach();
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("cannot separate"));
}

TEST_F(Commissioning, TakesItsColoursFromPaintedMasksOrFromATable) {
    fill_buckets(glowing_ore, Content::patched, Content::plain);
    cv::Mat painted;
    cv::inRange(read_picture(folder / "good/front/3.bmp"), cv::Scalar::all(90), cv::Scalar::all(255),
                painted);
    folder.write("painted/front/3.png", encode(".png", {320, 270}, CV_8UC1, painted.data));
    EXPECT_EQ(teach({"--painted", folder / "painted"}).status, 0);
    expect_sorting(glowing_ore, Content::patched, Content::plain);

    const Path table = folder.write("table.csv", "r,g,b,class\n110,160,220,ore\n55,42,70,waste\n");
    EXPECT_EQ(teach({"--force", "--colours", table, "--where", "class=ore"}).status, 0);
    expect_sorting(glowing_ore, Content::patched, Content::plain);
    EXPECT_THAT(teach({"--force", "--colours", table}).err, HasSubstr("the column 'class'"));
}

TEST_F(Commissioning, RecordSavesWhatItReceivesAndNamesUnpairedIds) {
    const std::string address = "unix:" + (folder / "frames.sock").string();
    Process recorder({ORESIGHT_PROGRAM, "record", folder / "in", "--listen", address, "--pairs", "2"});
    await("the recorder", [&] { return recorder.err().find("recording from") != std::string::npos; });
    Client camera(address);
    camera.send_stone(7, back, 2, true);
    EXPECT_EQ(camera.next().at("recorded"), true);
    camera.send_pair(1, 9);
    camera.send_pair(1, 3);
    EXPECT_EQ(recorder.wait(), 1);
    EXPECT_THAT(recorder.out(),
                testing::ContainsRegex("back: 3 frames, 96x64 BGR8, .* a second; unpaired: 7"));
    EXPECT_THAT(briefs(oresight({"replay", folder / "in", "--recipe", folder / "recipe.yaml"}).lines()),
                ElementsAre("1 accept 180", "1~2 reject 60", "7 missing_front"));
    EXPECT_THAT(oresight({"record", folder / "in", "--listen", address}).err, HasSubstr("is not empty"));
}

TEST_F(Commissioning, ExplainDrawsThePairAndPutsEachNumberBesideItsLimit) {
    drop_pair("1", 4);
    const Outcome outcome = oresight(
        {"explain", folder / "in", "1", "--recipe", folder / "recipe.yaml", "--out", folder / "why.png"});
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("span 8: meets > 2"),
                                            HasSubstr("sum 80 (front 40, back 40): FAILS >= 100")));
    // The frame is shown seven times as large, and its ore starts at (20, 15).
    const cv::Mat3b picture = read_picture(folder / "why.png");
    EXPECT_GT(picture(15 * 7, 23 * 7)[2], 200);
    EXPECT_LT(picture(15 * 7, 24 * 7)[2], 100);
}

TEST_F(Commissioning, ReplayComparesRecipesAndReportsRecoveryAndPurity) {
    for (const auto& [name, ore] :
         {std::pair{"good/%/1.bmp", 9}, {"good/%/<i>.bmp", 4}, {"bad/%/1.bmp", 6}, {"bad/%/2.bmp", 2}}) {
        for (const Side side : both_sides) {
            folder.write(std::string(name).replace(std::string(name).find('%'), 1, name_of(side)),
                         stone_file(ore));
        }
    }
    folder.write("bad/front/3.bmp", stone_file(2));
    const Path stricter =
        folder.write("stricter.yaml", "cube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 150}");
    const Outcome outcome =
        oresight({"replay", "--accept", folder / "good", "--reject", folder / "bad", "--recipe",
                  folder / "recipe.yaml", "--against", stricter, "--report", folder / "report.html"});
    EXPECT_THAT(briefs(outcome.lines()), ElementsAre("reject/1 accept 120", "reject/1 reject 120"));
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("recovery 50.0%, purity 50.0%"),
                                            HasSubstr("recovery 50.0%, purity 100.0%"),
                                            testing::ContainsRegex(" 80 +100.0% +66.7%")));
    const std::string page = content_of(folder / "report.html");
    EXPECT_THAT(page, testing::AllOf(HasSubstr("accept/&lt;i&gt;: reject"), HasSubstr("reject/3: fault"),
                                     HasSubstr("data:image/jpeg"), HasSubstr("<polyline")));
    EXPECT_THAT(page, testing::Not(HasSubstr("http")));
}

TEST_F(Commissioning, ShardsUnderGnuParallelMergeIntoTheWholeReplay) {
    for (int id = 1; id <= 7; ++id) drop_pair(std::to_string(id), 1 + id);
    const Words replay{ORESIGHT_PROGRAM,       "replay",    folder / "in", "--recipe",
                       folder / "recipe.yaml", "--backend", "cpu"};
    for (const int parts : {3, 9}) {
        Words command{"parallel", "--keep-order", "--quote"};
        command.insert(command.end(), replay.begin(), replay.end());
        command.insert(command.end(), {"--shard", fmt::format("{{}}/{}", parts), ":::"});
        for (int part = 1; part <= parts; ++part) command.push_back(std::to_string(part));
        const Outcome merged = run(command, {"PARALLEL_HOME=" + folder.path().string()});
        EXPECT_EQ(merged.status, 0);
        EXPECT_EQ(merged.out, run(replay).out);
    }
    EXPECT_EQ(
        oresight({"replay", folder / "in", "--recipe", folder / "recipe.yaml", "--shard", "0/3"}).status, 2);
}

}  // namespace
}  // namespace oresight::test
