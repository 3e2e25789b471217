// Pieces and classes through the real program, on the simulator's feed, whose true pieces are known.

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/matrix.hpp"
#include "tests/system/bulk_line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::IsEmpty;
using testing::Not;

TEST_F(Bulk, EachTruePieceGetsItsDecisionOnBothBackEnds) {
    simulate("bulk", "706x530", 3);
    const std::vector<Json> lines = replay({"--backend", "cpu"}).lines();
    EXPECT_EQ(pieces_of(replay({"--backend", "opencl"}).lines()), pieces_of(lines));
    ASSERT_EQ(pieces_of(lines).size(), truth().size());
    ASSERT_GT(truth().size(), 100);
    for (const Json& right : truth()) {
        const Json& result = lines.at(std::stoul(right.at("frame").get<std::string>()) - 1);
        EXPECT_EQ(result.at("decision"), "mixed");
        const auto off = [&](const Json& piece, const char* key) {
            return std::abs(piece.at(key).get<int>() - right.at(key).get<int>());
        };
        const Json piece = *std::ranges::min_element(
            result.at("pieces"), {}, [&](const Json& one) { return off(one, "x") + off(one, "y"); });
        EXPECT_LE(off(piece, "x") + off(piece, "y"), 5) << right;
        EXPECT_EQ(piece.at("decision"), right.at("decision"));
        EXPECT_EQ(piece.at("classes").value(right.at("mineral").get<std::string>(), 0), piece.at("sum"));
        EXPECT_EQ(piece.at("sum_back"), piece.at("sum_front"));
    }
}

TEST_F(Bulk, AStoneGetsNoOreFromTheEdgeOfItsNeighbourWhereTheBackIsApart) {
    const auto draw = [&](const char* name, cv::Rect stone) {
        cv::Mat3b picture(128, 96, cv::Vec3b());
        picture(stone) = cv::Vec3b(90, 90, 90);
        picture(cv::Rect(20, 0, 40, 20)) = cv::Vec3b(200, 120, 60);
        folder.write(name, encode(".bmp", {96, 128}, picture.type(), picture.data));
    };
    draw("one/front/1.bmp", {20, 48, 56, 60});
    draw("one/back/1.bmp", {8, 40, 70, 60});
    folder.write("apart.csv", stone_cube);
    const Path apart = folder.write("apart.yaml", "cube: apart.csv\npieces: {back: apart}");
    const Json pieces = oresight({"replay", folder / "one", "--recipe", apart}).lines().at(0).at("pieces");
    EXPECT_GT(pieces.at(0).at("sum_back"), 500);
    EXPECT_EQ(pieces.at(1).at("sum"), 0);
}

TEST_F(Bulk, ReplayListsComparesAndDrawsPieces) {
    simulate("bulk", "706x530", 2);
    const auto rows = [](const std::string& text) {
        return static_cast<std::size_t>(std::ranges::count(text, '\n'));
    };
    const std::string csv = replay({"--format", "csv", "--report", folder / "report.html"}).out;
    EXPECT_THAT(csv, HasSubstr("message,frame_decision,piece,x,y,left,top,width,height,score,class,cut,class_"
                               "calcite,class_fluorite\n"));
    EXPECT_EQ(rows(csv), truth().size() + 1);
    EXPECT_EQ(rows(replay({"--format", "table"}).out), truth().size() + 3);
    EXPECT_THAT(content_of(folder / "report.html"), HasSubstr("Share of fluorite of each piece"));

    edit("lax.yaml", "min_share: {fluorite: 0.1}, ", "");
    const Outcome against = replay({"--against", folder / "lax.yaml"});
    const auto barren =
        std::ranges::count(truth(), "barren", [](const Json& piece) { return piece.at("mineral"); });
    EXPECT_THAT(against.err, HasSubstr(fmt::format(" {} decisions change", barren)));
    EXPECT_EQ(std::ssize(pieces_of(against.lines())), 2 * barren);

    const Outcome explained =
        oresight({"explain", recording, "1", "--recipe", recipe, "--out", folder / "why.png"});
    EXPECT_THAT(explained.out, HasSubstr("share of fluorite 0: FAILS >= 0.1"));
    const std::string file = content_of(folder / "why.png");
    const cv::Mat3b picture = to_matrix(decode({nullptr, bytes_of(file)}, {}, allocate_pages).view);
    EXPECT_GT(std::count_if(picture.begin(), picture.end(),
                            [](cv::Vec3b pixel) { return pixel[2] > 200 && pixel[1] < 70; }),
              1000)
        << "no red outlines";
}

TEST_F(Bulk, MistakesInTheRecipeAreNamed) {
    const auto error_with = [&](const std::string& from, const std::string& to) {
        edit("wrong.yaml", from, to);
        return oresight({"check", "--recipe", folder / "wrong.yaml"}).err;
    };
    EXPECT_THAT(error_with("{calcite:", "{quartz:"),
                HasSubstr("no class 'quartz'; its classes are calcite, fluorite"));
    EXPECT_THAT(error_with("max_share", "max_weight"), HasSubstr("max_width"));
    EXPECT_THAT(error_with("back: mirrored", "area_above: 9"), HasSubstr("'back: mirrored' or 'back: same'"));
    EXPECT_THAT(error_with("mirrored", "same, back_shift: [3, 0]"),
                HasSubstr("multiples of the presence step"));
    folder.write("twice.csv", "r,g,b,class\n1,2,3,a\n4,5,6,b\n1,2,3,a\n1,2,3,b\n");
    EXPECT_THAT(error_with("cube.csv", "twice.csv"),
                HasSubstr("twice.csv:5: red 1, green 2, blue 3 is 'b' here, and 'a' on line 2"));
    std::string many = "r,g,b,class\n";
    for (int kind = 0; kind < 16; ++kind) many += fmt::format("1,2,{0},c{0}\n", kind);
    folder.write("many.csv", many);
    EXPECT_THAT(error_with("cube.csv", "many.csv"), HasSubstr("many.csv:17: a cube has at most 15 classes"));
}

TEST_F(Bulk, CheckFindsTheBackView) {
    simulate("bulk", "704x530", 3);
    EXPECT_EQ(oresight({"check", recording, "--recipe", recipe}).status, 0);
    for (const auto& entry : fs::directory_iterator(recording + "/back")) {
        const std::string file = content_of(entry);
        const cv::Mat3b frame = to_matrix(decode({nullptr, bytes_of(file)}, {}, allocate_pages).view);
        cv::Mat3b moved(frame.size(), cv::Vec3b());
        frame(cv::Rect(0, 0, 688, 518)).copyTo(moved(cv::Rect(16, 12, 688, 518)));
        write_file(entry, oresight::encode(".png", moved));
    }
    for (const char* stated : {"back: mirrored", "back: same", "area_above: 8"}) {
        edit("tried.yaml", "back: mirrored", stated);
        EXPECT_THAT(oresight({"check", recording, "--recipe", folder / "tried.yaml"}).out,
                    HasSubstr("'back: mirrored, back_shift: [16, -12]'"));
    }
}

TEST_F(Bulk, TooManyPiecesAreAFault) {
    cv::Mat3b frame(480, 480);
    frame.forEach([](cv::Vec3b& pixel, const int* at) {
        pixel = cv::Vec3b::all(at[0] % 3 < 2 && at[1] % 3 < 2 ? 99 : 0);
    });
    folder.write("feed/front/1.png", oresight::encode(".png", frame));
    folder.write(
        "recipe.yaml",
        "cube: cube.csv\ncube_classes: 4\ncameras: 1\npresence: {step: 1}\npieces: {area_above: 0}\n");
    EXPECT_EQ(briefs(replay().lines()), Words{"1 too_large"});
}

TEST_F(Bulk, PiecesReachEveryOutlet) {
    simulate("bulk", "706x530", 1);
    start_with(listening +
                   ", archive: {keep: reject}, plc: {eject_on: reject, on_mixed: eject, max_age_ms: 600000}"s,
               with_modbus + "\nhttp: {listen: '127.0.0.1:0'}"s);
    const Json result = send().lines().at(0);
    const Json& pieces = result.at("pieces");
    EXPECT_EQ(pieces, replay().lines().at(0).at("pieces"));
    const auto accepted = static_cast<std::size_t>(
        std::ranges::count(pieces, "accept", [](const Json& piece) { return piece.at("decision"); }));
    EXPECT_EQ(lane_status().at("pieces"),
              Json({{"accept", accepted}, {"reject", pieces.size() - accepted}, {"cut", 0}}));

    const Plc plc(address_of("modbus"));
    EXPECT_EQ(plc.write(96, 7), "");
    const auto block = plc.read();
    EXPECT_THAT(std::span(block).subspan(6, 2), ElementsAre(1, 5));
    EXPECT_THAT(std::span(block).subspan(54, 3),
                ElementsAre(pieces.size(), accepted, pieces.size() - accepted));
    const Json& shown = pieces.at(8);
    EXPECT_EQ(Json(std::vector(&block[69], &block[74])),
              Json({shown.at("decision") == "accept" ? 1 : 2, shown.at("x"), shown.at("y"), shown.at("width"),
                    shown.at("height")}));

    const auto get = [&](const std::string& path) {
        return run({"curl", "-s", "http://" + address_of("http") + path}).out;
    };
    EXPECT_THAT(
        get("/metrics"),
        HasSubstr(fmt::format(R"(oresight_pieces_total{{lane="main",decision="accept"}} {})", accepted)));
    const std::string csv = oresight({"export", "--config", config}).out;
    EXPECT_EQ(std::ranges::count(csv, '\n'), std::ssize(pieces) + 1);
    EXPECT_EQ(get("/api/results.csv?decision=mixed"), csv);
    await("the archive", [&] { return lane_status().at("archive").at("saved") == 1; });
    for (const char* which : {"", "&seq=1"}) {
        const Json pictures = Json::parse(get("/api/pictures?lane=main"s + which));
        EXPECT_TRUE(pictures.at("legend").contains("rejected: cross") &&
                    pictures.at("back").contains("picture"))
            << pictures;
    }
}

TEST_F(Bulk, HealthIsQuietOnDenseFeedAndThinStripsAndStillSeesADimLamp) {
    for (const auto& [scene, size, pairs] :
         {std::tuple("bulk", "530x360", 600), std::tuple("stream", "1060x8", 3000)}) {
        SCOPED_TRACE(scene);
        if (scene == "stream"s) {
            fs::copy_file(folder / "stream.yaml", recipe, fs::copy_options::overwrite_existing);
        }
        fs::remove_all(folder / "state");
        start_with(listening);
        Words feed{"simulate", "--connect", lane_status().at("source"), "--scene", scene, "--size",
                   size,       "--pairs",   std::to_string(pairs)};
        EXPECT_EQ(oresight(feed).status, 0);
        EXPECT_THAT(alarms_raised(), IsEmpty());
        feed.insert(feed.end(), {"--first-id", std::to_string(pairs + 1), "--inject", "dim"});
        oresight(feed);
        EXPECT_TRUE(has_alarm("camera_dim"));
        stop();
    }
}

}  // namespace
}  // namespace oresight::test
