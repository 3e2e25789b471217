#include <opencv2/core.hpp>
#include <sstream>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

using testing::AllOf;
using testing::IsEmpty;
using testing::Not;

/// The stone, moved to the right by `shift`.
cv::Mat3b stone(int ore_columns, int shift = 0) {
    std::string pixels = stone_pixels(ore_columns);
    std::rotate(pixels.rbegin(), pixels.rbegin() + 3L * shift, pixels.rend());
    return cv::Mat3b(stone_size.height, stone_size.width, reinterpret_cast<cv::Vec3b*>(pixels.data()))
        .clone();
}

/// `pattern` spells a cell row by row, as in "rggb".
cv::Mat1b mosaic_of(const cv::Mat3b& picture, std::string_view pattern) {
    cv::Mat1b mosaic(picture.size());
    mosaic.forEach([&](std::uint8_t& level, const int* at) {
        const char colour = pattern[static_cast<std::size_t>(at[0] % 2 * 2 + at[1] % 2)];
        level = picture(at[0], at[1])[static_cast<int>(std::string_view("bgr").find(colour))];
    });
    return mosaic;
}

cv::Mat with_bits(const cv::Mat& picture, int bits) {
    cv::Mat wide;
    picture.convertTo(wide, CV_16U, 1 << (bits - 8));
    return wide;
}

class WrongSetUp : public Line {
protected:
    void put(const std::string& path, const cv::Mat& picture) {
        folder.write(path, encode(".png", stone_size, picture.type(), picture.data));
    }
    void set(const std::string& settings) { folder.write("recipe.yaml", stone_recipe + settings + "\n"); }
    Outcome check(const std::string& settings) {
        set(settings);
        return oresight({"check", folder / "in", "--recipe", folder / "recipe.yaml"});
    }
    Words warnings(const std::string& settings) {
        const Outcome outcome = check(settings);
        Words found;
        std::istringstream lines(outcome.out);
        for (std::string line; std::getline(lines, line);) {
            if (line.find("WARNING") != std::string::npos) found.push_back(line);
        }
        EXPECT_EQ(outcome.status, found.empty() ? 0 : 1) << outcome.err;
        return found;
    }
    Outcome replay() {
        return oresight({"replay", folder / "in", "--recipe", folder / "recipe.yaml", "--backend", "cpu"});
    }
    /// A chute with noise and a faintly lit wall, all below the level of 16.
    cv::Mat dark_chute() {
        cv::Mat3b chute(stone_size.height, stone_size.width);
        random_.fill(chute, cv::RNG::UNIFORM, 2, 8);
        chute.colRange(0, 10) += cv::Scalar::all(4);
        return with_bits(chute, 16);
    }

private:
    cv::RNG random_;
};

TEST_F(WrongSetUp, CheckFindsEachCamerasBayerPattern) {
    put("in/front/1.png", mosaic_of(stone(30), "rggb"));
    put("in/back/1.png", mosaic_of(stone(30), "grbg"));
    EXPECT_THAT(warnings("single_channel: bayer_rg"),
                ElementsAre(HasSubstr("'back_single_channel: bayer_gr' fits")));
    EXPECT_THAT(warnings("single_channel: bayer_rg\nback_single_channel: bayer_gr"), IsEmpty());
    EXPECT_THAT(warnings("single_channel: bayer_bg\nback_single_channel: bayer_gr"),
                ElementsAre(AllOf(HasSubstr("'single_channel: bayer_rg' fits"), HasSubstr("OpenCV"),
                                  Not(HasSubstr("cube")))));
    for (const char* settings : {"", "single_channel: grey"}) {
        EXPECT_THAT(warnings(settings),
                    ElementsAre(HasSubstr("bayer_rg' fits"), HasSubstr("bayer_gr' fits")));
    }
    folder.write("cube.csv", "r,g,b\n1,2,3\n");
    EXPECT_THAT(check("single_channel: bayer_rg").out,
                HasSubstr("needs 'back_single_channel: bayer_gr' or bayer_gb"));
}

TEST_F(WrongSetUp, CheckFindsAPatternBesideABackCameraOfAnotherResolution) {
    put("in/front/1.png", mosaic_of(stone(30), "rggb"));
    const cv::Mat1b larger = cv::repeat(mosaic_of(stone(30), "rggb"), 2, 2);
    folder.write("in/back/1.png", encode(".png", {192, 128}, larger.type(), larger.data));
    EXPECT_THAT(warnings("single_channel: bayer_gr\nframe: {width: 96, height: 64}\n"
                         "back_frame: {width: 192, height: 128}"),
                testing::Contains(HasSubstr("'single_channel: bayer_rg' fits")));
}

TEST_F(WrongSetUp, TeachFindsThePatternsOfFilesWithTheirOwnNames) {
    for (int id = 1; id <= 12; ++id) {
        for (const auto& [bucket, ore] : {std::pair{"good", 30 + id}, {"bad", 2}, {"empty", 0}}) {
            const cv::Mat3b picture = ore > 0 ? stone(ore, id) : cv::Mat3b(64, 96, cv::Vec3b::all(4));
            put(fmt::format("{}/cam1_{}.png", bucket, id), mosaic_of(picture, "rggb"));
            put(fmt::format("{}/cam2_{}.png", bucket, id), mosaic_of(picture, "gbrg"));
        }
    }
    Words command{"teach",   "--accept",       folder / "good", "--reject",    folder / "bad",
                  "--empty", folder / "empty", "--out",         folder / "out"};
    EXPECT_THAT(oresight(command).err,
                HasSubstr("--front-files 'cam1_{id}.png' --back-files 'cam2_{id}.png'"));
    command.insert(command.end(), {"--front-files", "cam1_{id}.png", "--back-files", "cam2_{id}.png"});
    const Outcome taught = oresight(command);
    EXPECT_EQ(taught.status, 0) << taught.out << taught.err;
    EXPECT_THAT(content_of(folder / "out/recipe.yaml"),
                HasSubstr("single_channel: bayer_rg\nback_single_channel: bayer_gb"));
    const Outcome checked = oresight({"check", folder / "good", "--recipe", folder / "out/recipe.yaml"});
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
    command.insert(command.end(), {"--force", "--single-channel", "bayer_gr"});
    EXPECT_THAT(oresight(command).err, HasSubstr("is not bayer_gr, but bayer_rg or bayer_bg"));
}

TEST_F(WrongSetUp, CheckReplayAndTeachFindTheBitDepth) {
    put("in/front/1.png", with_bits(stone(30), 12));
    for (const char* depth : {"16", "14"}) {
        EXPECT_THAT(warnings(std::string("cameras: 1\nbit_depth: ") + depth),
                    ElementsAre(HasSubstr("'bit_depth: 12' fits")));
    }
    EXPECT_THAT(warnings("cameras: 1\nbit_depth: 12"), IsEmpty());
    EXPECT_EQ(replay().status, 0);
    set("cameras: 1\nbit_depth: 16");
    const Outcome black = replay();
    EXPECT_EQ(black.status, 1);
    EXPECT_THAT(black.lines().at(0).value("message", ""), HasSubstr("'bit_depth: 12' fits"));
    EXPECT_THAT(oresight({"teach", "--accept", folder / "in", "--reject", folder / "in", "--out",
                          folder / "out", "--bit-depth", "16"})
                    .err,
                HasSubstr("'--bit-depth 12' fits"));
    put("in/front/1.png", dark_chute());
    EXPECT_EQ(replay().status, 0);
}

TEST_F(WrongSetUp, AWrongBitDepthStopsTheLaneAndADarkChuteDoesNot) {
    set("cameras: 1\nbit_depth: 16");
    start_with(watching);
    Client client = subscriber();
    int id = 0;
    const auto judge = [&](const cv::Mat& picture) {
        put(fmt::format("in/front/{}.png", ++id), picture);
        return client.next();
    };
    while (id < 80) EXPECT_FALSE(judge(dark_chute()).contains("suspect"));
    EXPECT_THAT(alarms_raised(), IsEmpty());
    while (id < 90) judge(with_bits(stone(id % 2 == 0 ? 10 : 40, id % 8), 12));
    await_alarm("wrong_bit_depth");
    EXPECT_EQ(lane_status().at("not_ready"), "wrong_bit_depth");
    EXPECT_THAT(daemon->err(), HasSubstr("'bit_depth: 16'"));

    set("cameras: 1\nbit_depth: 12");
    daemon->signal(SIGHUP);
    await("the lane to sort again",
          [&] { return !judge(with_bits(stone(10 + id % 30), 12)).contains("suspect"); });
}

TEST_F(WrongSetUp, CheckFindsAnInvertedOrUselessMask) {
    const cv::Rect wall(0, 0, 8, 64);
    for (int id = 0; id < 2; ++id) {
        cv::Mat3b picture = id == 0 ? stone(30) : cv::Mat3b(64, 96, cv::Vec3b::all(4));
        picture(wall) = cv::Vec3b::all(120);
        put(fmt::format("in/front/{}.png", id), picture);
    }
    const auto hiding = [&](cv::Rect hidden) {
        cv::Mat1b mask(64, 96, 255);
        mask(hidden) = 0;
        put("mask.png", mask);
        return warnings("cameras: 1\nmask: mask.png");
    };
    EXPECT_THAT(hiding(wall), IsEmpty());
    EXPECT_THAT(hiding({8, 0, 88, 64}), ElementsAre(HasSubstr("the inverse of the front mask fits")));
    EXPECT_THAT(hiding({}), ElementsAre(HasSubstr("hides nothing")));
    EXPECT_THAT(hiding({0, 0, 96, 62}), ElementsAre(HasSubstr("mask")));
    EXPECT_THAT(hiding({40, 60, 8, 4}), ElementsAre(HasSubstr("misses the lit walls")));
    // A single frame cannot tell a stone from a wall, but for the border.
    std::filesystem::remove(folder / "in/front/1.png");
    EXPECT_THAT(hiding(wall), IsEmpty());
}

}  // namespace
}  // namespace oresight::test
