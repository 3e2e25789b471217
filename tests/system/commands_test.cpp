#include <opencv2/core/hal/interface.h>
#include <sys/stat.h>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

const Path source = SOURCE_FOLDER;

class Commands : public Line {
protected:
    Outcome replay(Words more = {}, const Words& environment = {}) {
        more.insert(more.begin(), {"replay", folder / "in", "--recipe", folder / "recipe.yaml"});
        return oresight(more, environment);
    }
};

TEST_F(Commands, ReplayPrintsTheContractsLineOnBothBackEnds) {
    drop("17.bmp", front, 10);
    drop("17.png", back, 5);
    for (const std::string backend : {"cpu", "opencl"}) {
        const Outcome outcome = replay({"--backend", backend});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(
            outcome.out,
            testing::MatchesRegex(
                R"(\{"frame":"17","decision":"accept","present":true,"span":8,"area":144,"sum_front":100,)"
                R"("sum_back":50,"sum":150,"grade":0.03255208333333333[0-9]*,"recipe":"stones",)"
                R"("recipe_hash":"[0-9a-f]{16}","backend":")" +
                backend + "\"\\}\n"));
    }
}

TEST_F(Commands, ReplayGoesOnPastBadFilesInNaturalOrder) {
    for (const char* id : {"10", "2", "矿石 1", "\xff"}) drop_pair(id, 2);
    drop("3.BMP", front, 9);
    drop("3.tif", back, 9);
    drop("4.bmp", front, 2);
    drop_pair("5", 2);
    drop("5.png", back, 2);
    drop("6.bmp", back, 2);
    mkfifo((folder / "in/front/6.bmp").c_str(), 0600);
    drop("7.bmp", front, 2);
    folder.write("in/back/7.ppm", "P6 1 1 255 abc");
    for (const char* litter : {"Thumbs.db", "._2.bmp", "8.bmp.part"}) {
        folder.write(Path("in/front") / litter, "x");
    }
    rename(folder / "in/front", folder / "in/Front");

    const Outcome outcome = replay();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(briefs(outcome.lines()),
                ElementsAre("2 reject 40", "3 accept 180", "4 missing_back", "5 duplicate", "6 unreadable",
                            "7 wrong_size", "10 reject 40", "矿石 1 reject 40", "\uFFFD reject 40"));
    EXPECT_THAT(outcome.out, HasSubstr("back/5.bmp and back/5.png"));
}

TEST_F(Commands, NamesStayTextInCsvAndTables) {
    drop_pair("=1+1,\"x\"", 2);
    drop_pair("\x1b[2J", 2);
    EXPECT_THAT(replay({"--format", "csv"}).out,
                testing::AllOf(testing::StartsWith("frame,decision,present,"),
                               HasSubstr("\n\"'=1+1,\"\"x\"\"\",reject,true,")));
    EXPECT_THAT(replay({"--format", "table"}).out,
                testing::AllOf(HasSubstr("\n\\x1b[2J "), HasSubstr("2 pairs: 0 accept, 2 reject")));
}

TEST_F(Commands, ARecordingMustMatchTheRecipesCameras) {
    drop("1.bmp", front, 10);
    EXPECT_THAT(replay().err, HasSubstr("'cameras: 1'"));
    folder.write("recipe.yaml", std::string(stone_recipe) + "cameras: 1");
    EXPECT_THAT(briefs(replay().lines()), ElementsAre("1 accept 100"));
    drop("1.bmp", back, 10);
    EXPECT_EQ(replay().status, 2);
}

TEST_F(Commands, NothingDoneIsExitTwo) {
    drop_pair("1", 2);
    EXPECT_EQ(oresight({}).status, 2);
    EXPECT_EQ(replay({"--format", "xml"}).status, 2);
    EXPECT_EQ(run({"sh", "-c", R"("$0" replay "$1"/in --recipe "$1"/recipe.yaml >/dev/full)",
                   ORESIGHT_PROGRAM, folder.path()})
                  .status,
              2);
    EXPECT_EQ(oresight({"query", "STATUS", "--connect", "unix:" + (folder / "none").string()}).status, 2);
}

TEST_F(Commands, WithoutOpenClAutoRunsOnTheCpuAndOpenClNamesTheCauses) {
    drop_pair("1", 2);
    const Words no_drivers{"OCL_ICD_VENDORS=" + (folder / "in").string()};
    const Outcome automatic = replay({}, no_drivers);
    EXPECT_EQ(automatic.lines().at(0).at("backend"), "cpu");
    EXPECT_THAT(automatic.err, HasSubstr("running on the CPU"));
    const Outcome demanded = replay({"--backend", "opencl"}, no_drivers);
    EXPECT_EQ(demanded.status, 2);
    EXPECT_THAT(demanded.err, HasSubstr("OpenCL offers no device"));
    EXPECT_THAT(oresight({"devices"}).out, HasSubstr("passed the self-test"));
}

TEST_F(Commands, TheSimulatedLineSuitsTheDemoModelsAndIsNeverOverwritten) {
    const Words simulate{"simulate", folder / "in", "--pairs", "4"};
    ASSERT_EQ(oresight(simulate).status, 0);
    EXPECT_THAT(oresight(simulate).err, HasSubstr("already exists"));
    for (const char* recipe : {"models/demo/recipe.yaml", "models/demo/older-line/recipe.yaml"}) {
        Words decisions;
        for (const Json& result : oresight({"replay", folder / "in", "--recipe", source / recipe}).lines()) {
            decisions.push_back(result.at("decision"));
        }
        EXPECT_THAT(decisions, ElementsAre("accept", "reject", "accept", "empty"));
    }
    for (const char* example : {"config/demo.yaml", "config/plant.yaml"}) {
        EXPECT_EQ(oresight({"check", folder / "in", "--config", source / example}).status, 0);
    }
}

TEST_F(Commands, CheckSaysWhenAnotherOrderOrRotationFitsFarBetter) {
    // A lit wall down the left, which the mask hides, and the stone in every other pair.
    std::string mask(stone_size.pixels(), '\xff');
    for (int id = 0; id < 6; ++id) {
        std::string pixels = id % 2 == 0 ? stone_pixels(20) : std::string(mask.size() * 3, '\0');
        for (std::size_t row = 0; row < mask.size(); row += 96) {
            pixels.replace(3 * row, 24, 24, 'x');
            mask.replace(row, 8, 8, '\0');
        }
        folder.write(fmt::format("in/front/{}.png", id), encode(".png", stone_size, CV_8UC3, pixels.data()));
    }
    folder.write("mask.png", encode(".png", stone_size, CV_8UC1, mask.data()));
    folder.write("cube.csv", "200,120,60\n");
    const auto check = [&](const std::string& settings) {
        return oresight(
            {"check", folder / "in", "--recipe",
             folder.write("recipe.yaml", "cube: cube.csv\ncameras: 1\nmask: mask.png\n" + settings)});
    };
    EXPECT_EQ(check("cube_order: bgr").status, 0);
    EXPECT_THAT(check("cube_order: rgb").out, HasSubstr("'cube_order: bgr' fits far better"));
    EXPECT_THAT(check("cube_order: bgr\nmask_rotation: 180").out,
                HasSubstr("'mask_rotation: 0' fits far better"));
    EXPECT_THAT(check("cube_order: bgr\nmask_rotation: 90").out,
                HasSubstr("'mask_rotation: 0' fits far better"));
}

TEST_F(Commands, BenchRunsEveryCaseAndChecksItsResults) {
    drop_pair("1", 2);
    drop_pair("2", 30);
    const Outcome outcome = oresight({"bench", folder / "in", "--recipe", folder / "recipe.yaml", "--seconds",
                                      "0.01", "--backend", "opencl"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    Words cases;
    for (const Json& line : outcome.lines()) {
        if (line.at("ms_per_pair") > 0) cases.push_back(line.at("case"));
    }
    EXPECT_THAT(cases, testing::IsSupersetOf(
                           {"memory", "single", "files", "watch", "tcp", "shared", "device", "opencv"}));
}

}  // namespace
}  // namespace oresight::test
