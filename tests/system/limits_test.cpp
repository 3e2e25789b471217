// Input past each limit of docs/reliability.md, under caps on memory and processor time.
#include <sys/stat.h>

#include "service/codec/matrix.hpp"
#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

std::string repeated(const std::string& text, int times) {
    std::string whole;
    while (times-- > 0) whole += text;
    return whole;
}

class Limits : public Line {
protected:
    static Outcome capped(const Words& arguments) {
        Words command{"prlimit", "--cpu=20", "--stack=1000000"};
        // Sanitizers reserve terabytes.
        if (!is_sanitized) command.emplace_back("--data=400000000");
        command.emplace_back(ORESIGHT_PROGRAM);
        command.insert(command.end(), arguments.begin(), arguments.end());
        return run(command);
    }

    std::string refusal_of(const std::string& option, const std::string& yaml) {
        const Outcome outcome = capped({"check", option, folder.write("tried.yaml", yaml)});
        EXPECT_EQ(outcome.status, 2);
        return outcome.err;
    }
};

TEST_F(Limits, YamlThatIsTooLargeOrTooDeepIsRefused) {
    const std::vector<std::pair<std::string, const char*>> cases{
        {repeated("#", 1'100'000), "limit of 1 MB"},
        {"cube: " + repeated("[", 100'000), "nested more than 16 deep"},
        {repeated("- ", 100'000), "nested more than 16 deep"},
        {"cube_ignore: [" + repeated("1,", 100'000) + "]", "more than 20000 values"},
        {"name: &a " + repeated("x", 500'000) + "\ncube_ignore: [" + repeated("*a,", 10'000) + "]",
         "longer than 4096 bytes"},
        {", a", "stray"},
    };
    for (const auto& [yaml, cause] : cases) {
        for (const char* option : {"--recipe", "--config"}) {
            EXPECT_THAT(refusal_of(option, yaml), HasSubstr(cause));
        }
    }
    std::string lanes = "lanes:\n";
    for (int lane = 0; lane <= 64; ++lane) {
        lanes += fmt::format("- {{name: n{0}, recipe: recipe.yaml, watch: in{0}}}\n", lane);
    }
    EXPECT_THAT(refusal_of("--config", lanes), HasSubstr("at most 64 lanes"));
}

TEST_F(Limits, ACubeOrAMaskThatIsTooLargeIsRefused) {
    resize_file(folder.write("huge", "r,g,b\n"), std::uintmax_t{3} << 30U);
    folder.write("wide.csv", "r,g,b\n" + repeated("1", 5'000'000));
    folder.write("mask.pgm", "P5 60000 60000 255 x");
    EXPECT_THAT(refusal_of("--recipe", "cube: huge"), HasSubstr("limit of 2048 MB"));
    EXPECT_THAT(refusal_of("--recipe", "cube: wide.csv"), HasSubstr("the line is too long"));
    EXPECT_THAT(refusal_of("--recipe", "cube: /dev/zero"), HasSubstr("not a regular file"));
    EXPECT_THAT(refusal_of("--recipe", "cube: cube.csv\nmask: huge"), HasSubstr("limit of 1024 MB"));
    EXPECT_THAT(refusal_of("--recipe", "cube: cube.csv\nmask: mask.pgm"), HasSubstr("16384 a side"));
}

TEST_F(Limits, AModelOrLabelsThatAreTooLargeOrTooDeepAreRefused) {
    std::string wide = "{";
    for (int key = 0; key < 200'000; ++key) wide += fmt::format("\"{}\":0,", key);
    const std::vector<std::pair<std::string, const char*>> cases{
        {"{\"version\":" + repeated("[", 200'000), "nested more than 16 deep"},
        {wide, "more than 10000 keys"}};
    folder.write("feed/front/1.bmp", stone_file(9));
    for (const auto& [json, cause] : cases) {
        folder.write("model.json", json);
        EXPECT_THAT(refusal_of("--recipe", "cameras: 1\nmodel: model.json"), HasSubstr(cause));
        folder.write("feed/labels.json", json);
        EXPECT_THAT(
            capped({"teach", "--labelled", folder / "feed", "--accept-class", "ore", "--out", folder / "out"})
                .err,
            HasSubstr(cause));
    }
    resize_file(folder / "model.json", std::uintmax_t{3} << 30U);
    EXPECT_THAT(refusal_of("--recipe", "cameras: 1\nmodel: model.json"), HasSubstr("limit of 32 MB"));
}

TEST_F(Limits, APictureThatIsTooLargeToCompressIsRefused) {
    const Path picture = folder.write("in.png", oresight::encode(".png", cv::Mat1b(12'000, 12'000, 3)));
    EXPECT_THAT(capped({"image", "compress", picture, folder / "out.jpg"}).err,
                HasSubstr("the most is 32000000"));
}

TEST_F(Limits, AFrameWithTooManyPiecesIsAFault) {
    const std::string specks = repeated(repeated(std::string(36, 'F') + std::string(12, '\0'), 256), 12);
    folder.write("rec/front/1.ppm",
                 "P6 4096 2048 255 " + repeated(specks + std::string(specks.size() / 3, '\0'), 128));
    const Path recipe = folder.write("specks.yaml", "cube: cube.csv\ncameras: 1\npieces: {area_above: 0}");
    EXPECT_THAT(capped({"replay", folder / "rec", "--recipe", recipe, "--backend", "cpu"}).out,
                HasSubstr("more than 20000 pieces"));
}

TEST_F(Limits, AFrameThatIsOrClaimsToBeHugeIsAFaultWithNoLargeAllocation) {
    folder.write("rec/front/1.ppm", "P6 60000 60000 255 x");
    folder.write("rec/front/2.ppm", "P6 16384 16384 255 x");
    folder.write("rec/front/3.ppm", "P3 16384 16384 255 1 2 3");
    folder.write("rec/front/4.png", stone_file(9, ".png").replace(16, 8, "\0\0\x40\0\0\0\x40\0"s));
    resize_file(folder.write("rec/front/5.bmp", stone_file(9)), std::uintmax_t{5} << 30U);
    mkfifo((folder / "rec/front/6.bmp").c_str(), 0600);
    folder.write("rec/front/7.bmp", stone_file(20));
    const Path recipe = folder.write("one.yaml", stone_recipe + "cameras: 1"s);
    EXPECT_THAT(briefs(capped({"replay", folder / "rec", "--recipe", recipe, "--backend", "cpu"}).lines()),
                ElementsAre("1 too_large", "2 unreadable", "3 unreadable", "4 unreadable", "5 too_large",
                            "6 unreadable", "7 accept 200"));
}

}  // namespace
}  // namespace oresight::test
