#include <opencv2/imgproc.hpp>

#include "tests/support/pictures.hpp"
#include "tests/support/reference.hpp"
#include "tests/system/process.hpp"

namespace oresight::test {
namespace {

class Image : public testing::Test {
protected:
    Image() {
        cv::randu(colour, 0, 256);
        cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
        folder.write("colour.bmp", encode(".bmp", {colour.cols, colour.rows}, CV_8UC3, colour.data));
        folder.write("grey.png", encode(".png", {grey.cols, grey.rows}, CV_8UC1, grey.data));
    }

    /// The largest difference from the stage's definition on `input`, over both back ends.
    double error_of(Words command, const Stage& stage, const cv::Mat& input) {
        const auto right =
            reference(stage, {input.data, input.step[0], {input.cols, input.rows}, input.channels()});
        command.insert(command.end(), {folder / "out.png", "--backend", ""});
        double error = 0;
        for (const char* backend : {"cpu", "opencl"}) {
            command.back() = backend;
            const Json times = oresight(command).lines().at(0);
            EXPECT_EQ(times.at("backend"), backend);
            EXPECT_GT(times.at("kernel_ms"), 0);
            EXPECT_EQ(times.at("transfer_ms") > 0, times.at("backend") == "opencl");
            const cv::Mat got = read_picture(folder / "out.png");
            error = std::max(error, cv::norm(got.reshape(1, 1), right, cv::NORM_INF));
        }
        return error;
    }

    Scratch folder;
    cv::Mat colour = cv::Mat(47, 61, CV_8UC3);
    cv::Mat grey;
};

TEST_F(Image, EachStageRunsOnOneFile) {
    const std::string file = folder / "colour.bmp";
    EXPECT_EQ(error_of({"image", "filter", "--kind", "gaussian", "--size", "5", file},
                       Filter{FilterKind::gaussian, 5}, colour),
              0);
    EXPECT_EQ(
        error_of({"image", "filter", "--kind", "box", folder / "grey.png"}, Filter{FilterKind::box}, grey),
        0);
    EXPECT_EQ(error_of({"image", "edges", "--above", "300", file}, Edges{300}, grey), 0);
    EXPECT_LE(error_of({"image", "resize", "--size", "100x9", file}, Resize{{100, 9}}, colour), 1);
}

TEST_F(Image, MistakesAreNamed) {
    const auto error_with = [&](const char* in, const char* out, const char* size) {
        const Outcome outcome = oresight({"image", "resize", folder / in, folder / out, "--size", size});
        EXPECT_EQ(outcome.status, 2);
        return outcome.err;
    };
    EXPECT_THAT(error_with("none.png", "out.png", "9x9"), HasSubstr("none.png: No such file"));
    EXPECT_THAT(error_with("grey.png", "out.txt", "9x9"), HasSubstr("must end in"));
    EXPECT_THAT(error_with("grey.png", "out.png", "9"), HasSubstr("is not a size"));
    EXPECT_THAT(error_with("grey.png", "out.png", "99999x9"), HasSubstr("16384"));
}

TEST_F(Image, APrefilterGivesTheNumbersOfFilteredFramesEverywhere) {
    for (const char* kind : {"accept", "reject"}) {
        oresight({"simulate", folder / kind, "--only", kind, "--pairs", "8", "--size", "323x241"});
    }
    const Outcome taught =
        oresight({"teach", "--accept", folder / "accept", "--reject", folder / "reject", "--out",
                  folder / "model", "--prefilter", "box", "--prefilter-size", "5"});
    ASSERT_THAT(taught.out, HasSubstr("accuracy: 100.0%")) << taught.err;
    std::string plain = content_of(folder / "model/recipe.yaml");
    const std::string key = "prefilter: {kind: box, size: 5}";
    folder.write("model/plain.yaml", plain.erase(plain.find(key), key.size()));
    for (const char* side : {"front", "back"}) {
        create_directories(folder / "smooth" / side);
        oresight({"image", "filter", folder / "accept" / side / "1.bmp", folder / "smooth" / side / "1.png",
                  "--kind", "box", "--size", "5"});
    }

    const auto first_of = [&](const char* recording, const char* recipe, const char* backend) {
        return oresight({"replay", folder / recording, "--recipe", folder / "model" / recipe, "--backend",
                         backend})
            .lines()
            .at(0);
    };
    const Json right = first_of("smooth", "plain.yaml", "cpu");
    EXPECT_EQ(right.at("decision"), "accept");
    EXPECT_NE(brief(first_of("accept", "plain.yaml", "cpu")), brief(right));
    for (const char* backend : {"cpu", "opencl"}) {
        const Json got = first_of("accept", "recipe.yaml", backend);
        for (const char* field : {"span", "area", "sum_front", "sum_back"}) {
            EXPECT_EQ(got.at(field), right.at(field));
        }
        EXPECT_EQ(got.at("backend"), backend);
        EXPECT_NE(got.at("recipe_hash"), right.at("recipe_hash"));
    }
    EXPECT_THAT(oresight({"explain", folder / "accept", "1", "--recipe", folder / "model/recipe.yaml",
                          "--out", folder / "why.png"})
                    .out,
                HasSubstr("sum " + right.at("pieces").at(0).at("sum").dump()));
}

}  // namespace
}  // namespace oresight::test
