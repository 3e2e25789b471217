#include <opencv2/core/hal/interface.h>

#include "service/recipe/mask_picture.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "service/recipe/recipe_writer.hpp"
#include "service/simulation/synthetic_camera.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pictures.hpp"

namespace oresight::test {
namespace {

using namespace std::string_literals;

class RecipeFiles : public testing::Test {
protected:
    Recipe load(const std::string& settings, const std::string& cube = "r,g,b\n1,2,3\n250,12,0\n") {
        folder.write("cube.csv", cube);
        return read_recipe(folder.write("recipe.yaml", "cube: cube.csv\n" + settings)).recipe;
    }
    std::string refusal(const std::string& settings, const std::string& cube = "r,g,b\n1,2,3\n") {
        return error_from([&] { load(settings, cube); });
    }
    void write_mask(const std::string& name, Size size, std::vector<std::uint8_t> pixels,
                    int type = CV_8UC1) {
        folder.write(name, encode(".png", size, type, pixels.data()));
    }

    Scratch folder;
};

TEST_F(RecipeFiles, ACubeAsPeopleSaveItGivesTheCleanFilesHash) {
    const std::string clean = load("").hash;
    const std::vector<std::pair<std::string, std::string>> spellings{
        {"",
         "\xef\xbb\xbf"
         "Fluorite colours;;\r\n\r\nBlue;Green;Red\r\n3;2;1\r\n;;\r\n0;12;250"},
        {"", "sep=;\nExported;2024;12\nR;G;B\n1,0;2,0;3,0\n250;12,00;0\n"},
        {"", "\"r\",\"g\",\"b\"\r\"1\",\"2\",\"3\"\r250, 12 ,0,\r"},
        {"", "# r g b\n1.0e+00 2.000 3\n2.5e+02  1.2e+01 0\n"},
        {"", "g\tb\tr\n12\t0\t250\n2\t3\t1\ng\tb\tr\n2\t3\t1\n"},
        {"cube_order: bgr", "3,2,1\n0,12,250\n"},
        {"cube_order: rgb", "Ore 2024 batch\n1,2,3\n250,12,0\n"},
        {"cube_order: rgb", "r,g,b\n1,2,3\n250,12,0\n"},
        {"cube_ignore: [1]", ",r,g,b\n0,1,2,3\n1,250,12,0\n"},
        {"cube_where: {class: ore}", "r,g,b,Class\n1,2,3,ore\n9,9,9,waste\n250,12,0,ore\n"},
        {"cube_order: rgb\ncube_where: {4: 1}", "1,2,3,1.0\n9,9,9,0.0\n250,12,0,1.0\n"},
        {"name: other\ncameras: 2\nmask_sums: true\npresence: {channel: blue, above: 015, step: 4}",
         "r,g,b\n250,12,0\n1,2,3\n"},
    };
    for (const auto& [settings, cube] : spellings) EXPECT_EQ(load(settings, cube).hash, clean) << cube;
}

TEST_F(RecipeFiles, ABadCubeIsRefusedWithItsLineAndCause) {
    const std::vector<std::array<std::string, 3>> cases{
        {"", "r,g,b\n1,2,3\n1,256,3\n", "cube.csv:3: the green value '256'"},
        {"", "r,g,b\n-1,2,3\n", "cube.csv:2: the red value '-1'"},
        {"", "r,g,b\n1,2,12.5\n", "cube.csv:2: the blue value '12.5'"},
        {"", "r,g,b\n1,2,nan\n", "cube.csv:2: the blue value 'nan'"},
        {"", "r,g,b\n0.25,0.5,1\n", "from 0 to 1"},
        {"", "r,g,b\n0.0,1.0,1.0\n", "from 0 to 1"},
        {"", "r,g,b\n1,2\n", "cube.csv:2: the blue value is missing"},
        {"", "r,g,b\n1,2,3,4\n", "cube.csv:2: 4 values"},
        {"", "r,g,b\n", "no colours"},
        {"", "", "no colours"},
        {"", "1,2,3\n", "'cube_order: rgb'"},
        {"", "r,g,x\n1,2,3\n", "no column for blue"},
        {"", "r,g,b,label\n1,2,3,1\n", "the column 'label'"},
        {"", "\xff\xfer\0,\0g\0"s, "UTF-16"},
        {"cube_order: bgr", "r,g,b\n1,2,3\n", "contradicts"},
        {"cube_order: rgb", "Blau;Gruen;Rot\n1;2;3\n", "looks like a header"},
        {"", "r,g,b\n#DIV/0!,2,3\n1,2,3\n", "cube.csv:2: the red value '#DIV/0!'"},
        {"cube_order: rgb", "1,x,3\n4,5,6\n", "cube.csv:1: the green value 'x'"},
        {"cube_order: rgb", "1,2,3,0\n", "the column '4'"},
        {"cube_order: rgb", "0,1,2\n88,128,176\n", "column numbers that pandas writes"},
        {"cube_order: rgb\ncube_ignore: [4]", "0;1;2;3\n88;128;176;1\n", "column numbers that pandas writes"},
        {"cube_where: {class: gold}", "r,g,b,class\n1,2,3,ore\n", "no row matches"},
    };
    for (const auto& [settings, cube, message] : cases) {
        EXPECT_THAT(refusal(settings, cube), HasSubstr(message));
    }
}

TEST_F(RecipeFiles, ABadSettingIsRefusedWithItsLineAndCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"acept: {min_sum: 1}", "recipe.yaml:2: acept: unknown key"},
        {"presence:\n  span_abov: 3", "recipe.yaml:3: presence.span_abov: unknown key"},
        {"presence: {above: 1, below: 9}", "not both"},
        {"presence: {step: 3}", "'3' is not one of 1, 2, 4, 8"},
        {"presence: {above: 256}", "from 0 to 255"},
        {"accept: {min_grade: 15%}", "'15%' is not a number"},
        {"accept: {min_sum: 9, max_sum: 8}", "min_sum is above max_sum"},
        {"accept: {min_sum: }", "the value is missing"},
        {"cameras: 1\ncameras: 2", "recipe.yaml:3: cameras: already set on line 2"},
        {"frame: {width: 4}", "'height' is missing"},
        {"raw_format: bgr8", "add 'frame: "},
        {"cameras: 1\nback_single_channel: grey", "no back camera"},
        {"mask: nowhere.png", "nowhere.png: No such file"},
        {"name: [a", "not valid YAML"},
        {"---\nname: b", "a second document"},
    };
    for (const auto& [settings, message] : cases) EXPECT_THAT(refusal(settings), HasSubstr(message));
}

TEST_F(RecipeFiles, AMaskMustBeOpaqueAndKeepSomething) {
    write_mask("black.png", {2, 1}, {0, 0});
    write_mask("clear.png", {1, 1}, {9, 9, 9, 0}, CV_8UC4);
    write_mask("labels.png", {2, 1}, {1, 0, 0, 0}, CV_16UC1);
    write_mask("faint.png", {2, 1}, {1, 0, 0, 255, 0, 0, 0, 255}, CV_8UC4);
    EXPECT_THAT(refusal("mask: black.png"), HasSubstr("keeps nothing"));
    EXPECT_THAT(refusal("mask: clear.png"), HasSubstr("transparent"));
    EXPECT_EQ(load("mask: labels.png").hash, load("mask: faint.png").hash);
    EXPECT_THAT(picture_of(load("mask: faint.png").model->front_mask.value()).pixels,
                testing::ElementsAre(255, 0));
}

TEST_F(RecipeFiles, ATurnedMaskIsTheUprightOne) {
    write_mask("0.png", {3, 2}, {9, 9, 0, 0, 0, 0});
    write_mask("90.png", {2, 3}, {0, 9, 0, 9, 0, 0});
    write_mask("180.png", {3, 2}, {0, 0, 0, 0, 9, 9});
    write_mask("270.png", {2, 3}, {0, 0, 9, 0, 9, 0});
    const std::string upright = load("mask: 0.png").hash;
    for (const int turn : {90, 180, 270}) {
        EXPECT_EQ(load(fmt::format("mask: {0}.png\nmask_rotation: {0}", turn)).hash, upright);
    }
    EXPECT_THAT(refusal("mask: 90.png\nframe: {width: 12, height: 7}"), HasSubstr("mask_rotation"));
}

TEST_F(RecipeFiles, EverySettingChangesTheHashAndSurvivesSaving) {
    write_mask("mask.png", {2, 1}, {0, 7});
    std::set<std::string> hashes;
    for (const char* setting : {"name: 'a: #b'",
                                "cameras: 1",
                                "mask: mask.png",
                                "back_mask: mask.png",
                                "mask_sums: false",
                                "single_channel: bayer_gr",
                                "back_single_channel: bayer_gr",
                                "bit_depth: 12",
                                "frame: {width: 3, height: 4}",
                                "frame: {width: 3, height: 4}\nraw_format: bgr8",
                                "presence: {channel: red}",
                                "presence: {above: 0}",
                                "presence: {below: 15}",
                                "presence: {step: 8}",
                                "presence: {span_above: 0}",
                                "presence: {area_above: 1}",
                                "accept: {min_sum: 0}",
                                "accept: {max_sum: 0}",
                                "accept: {min_grade: 0.1}",
                                "accept: {max_grade: 1e-7}"}) {
        const Recipe recipe = load(setting);
        EXPECT_TRUE(hashes.insert(recipe.hash).second) << setting;
        const Scratch copy;
        save_recipe(recipe, copy.path());
        const Recipe reloaded = read_recipe(copy / "recipe.yaml").recipe;
        EXPECT_EQ(reloaded.hash, recipe.hash) << setting;
        EXPECT_EQ(reloaded.name, recipe.name);
    }
}

TEST_F(RecipeFiles, LimitsAreInclusiveAndPresenceIsNot) {
    const Recipe recipe =
        load("presence: {span_above: 5, area_above: 9}\naccept: {min_sum: 160, max_grade: 1}");
    const auto decision = [&](std::uint32_t sum, std::uint32_t area, std::uint32_t span) {
        return recipe.judge({sum - 1, area, span}, {1}).decision;
    };
    EXPECT_EQ(decision(160, 10, 5), Decision::empty);
    EXPECT_EQ(decision(160, 9, 6), Decision::empty);
    EXPECT_EQ(decision(159, 10, 6), Decision::reject);
    EXPECT_EQ(decision(160, 10, 6), Decision::accept);
    EXPECT_EQ(decision(320, 10, 6), Decision::accept);
    EXPECT_EQ(decision(321, 10, 6), Decision::reject);
    EXPECT_EQ(recipe.judge({5, 0, 0}, {}).grade, 0);
}

TEST_F(RecipeFiles, RecipesWithOneModelShareIt) {
    folder.write("cube.csv", stone_cube);
    RecipeShelf shelf;
    const auto first = shelf.get(folder.write("a.yaml", "cube: cube.csv\naccept: {min_sum: 1}"));
    EXPECT_EQ(shelf.get(folder.write("b.yaml", "cube: cube.csv\naccept: {min_sum: 2}"))->model, first->model);
    EXPECT_NE(shelf.get(folder.write("c.yaml", "cube: cube.csv\npresence: {step: 2}"))->model, first->model);
}

TEST(DemoModel, ListsTheSimulatorsColoursAndKeepsItsHash) {
    const Path demo = Path(SOURCE_FOLDER) / "models/demo";
    for (const char* file : {"recipe.yaml", "older-line/recipe.yaml"}) {
        EXPECT_TRUE(std::ranges::equal(read_recipe(demo / file).recipe.model->cube.words(),
                                       SyntheticCamera::glowing_colours().words()));
    }
    // Journals and archives hold such hashes, so the way they are made must not drift.
    EXPECT_EQ(read_recipe(demo / "older-line/recipe.yaml").recipe.hash, "f1b0d2ca05549f98");
}

}  // namespace
}  // namespace oresight::test
