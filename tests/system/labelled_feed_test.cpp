// Teaching from mixed feed and its labels. All frames are synthetic.

#include <opencv2/imgproc.hpp>

#include "tests/system/browser.hpp"
#include "tests/system/drawn_feed.hpp"

namespace oresight::test {
namespace {

/// Three materials that touch and overlap, with labels.
class MixedFeed : public DrawnFeed {
protected:
    MixedFeed() { use_uneven_belt(); }

    DrawnStone piece(int kind) {
        DrawnStone stone =
            round_stone(std::array<cv::Scalar, 3>{{{50, 70, 170}, {200, 200, 195}, {30, 34, 30}}}.at(
                            static_cast<std::size_t>(kind % 3)),
                        5);
        stone.label =
            std::array{"brick", "concrete", "rubber, \"old\""}.at(static_cast<std::size_t>(kind % 3));
        return stone;
    }
    Stones heap() {
        const int y = random.uniform(50, 90);
        const int x = random.uniform(50, 190);
        const int kind = random.uniform(0, 3);
        return {at(piece(kind), {x, y}, 36), at(piece(kind + 1), {x + 58, y + 10}, 33),
                at(piece(kind + 2), {random.uniform(50, 270), 200}, 34)};
    }
    Outcome teach_labels(Words more) {
        more.insert(more.begin(),
                    {"teach", "--labelled", folder / "feed", "--out", folder.path(), "--force"});
        return oresight(more);
    }
};

TEST_F(MixedFeed, TeachesAStreamWhosePiecesAreTheSameHoweverItIsCut) {
    cameras_in_use = 2;
    record("feed", 8, [&] { return heap(); });
    const Outcome outcome = teach_labels({"--accept-class", "brick,concrete", "--stream"});
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;

    oresight::Each<Side, cv::Mat> belt;
    Words labels;
    for (int part = 0; part < 4; ++part) {
        light = {1 - 0.03 * part, 1, 1 + 0.03 * part};
        const Stones stones = heap();
        for (const DrawnStone& stone : stones) labels.push_back(stone.label);
        for (const Side side : both_sides) belt[side].push_back(picture_of(stones));
    }
    cv::flip(belt[back], belt[back], 1);
    const auto pieces_in_strips_of = [&](int rows) {
        const std::string name = fmt::format("strips{}", rows);
        for (int top = 0; top < belt[front].rows; top += rows) {
            for (const Side side : both_sides) {
                put(name, side, top / rows, belt[side].rowRange(top, top + rows));
            }
        }
        std::set<Json> pieces;
        for (const Json& result : replay(name)) {
            for (Json piece : result.at("pieces")) {
                for (const char* row : {"y", "top"}) {
                    piece[row] = piece.value(row, 0) + rows * std::stoi(result.value("frame", ""));
                }
                EXPECT_EQ(piece.at("decision") == "reject", piece.value("class", "").starts_with("rubber"));
                pieces.insert(piece);
            }
        }
        return pieces;
    };
    const std::set<Json> whole = pieces_in_strips_of(belt[front].rows);
    Words classes;
    for (const Json& piece : whole) classes.push_back(piece.at("class"));
    EXPECT_THAT(classes, testing::UnorderedElementsAreArray(labels));
    for (const int rows : {4, 32, 264}) EXPECT_EQ(pieces_in_strips_of(rows), whole) << rows;
}

TEST_F(MixedFeed, ALampThatDimsOverAStreamStopsItAndALongSlabDoesNot) {
    cameras_in_use = 2;
    record("feed", 8, [&] { return heap(); });
    ASSERT_EQ(teach_labels({"--accept-class", "brick,concrete", "--stream"}).status, 0);
    start_with(listening);
    Client cameras = sender();
    const Draw feed = [&] { return heap(); };
    const auto dim = [&](Side which, const cv::Scalar& shares) {
        camera = [=](cv::Mat3b& picture, Side side) {
            if (side == which) cv::multiply(picture.colRange(0, 110), shares, picture.colRange(0, 110));
        };
    };
    const auto evenly = &cv::Scalar::all;
    for (const auto& [side, shares] :
         {std::pair(front, evenly(0.7)), {front, {0.6, 1, 1}}, {back, evenly(0.7)}}) {
        dim(side, shares);
        EXPECT_EQ(suspicion_after(100, cameras, feed), "reference_lost") << shares;
        EXPECT_EQ(lane_status().at("ready"), false);
        dim(side, evenly(1));
        EXPECT_EQ(suspicion_after(30, cameras, feed), "") << shares;
    }
    for (int strip = 0; strip < 40; ++strip) {
        dim(front, evenly(strip < 28 ? 0.5 : 1));
        EXPECT_EQ(suspicion_after(1, cameras, feed), "") << "a slab of 7400 rows, at strip " << strip;
    }
}

TEST_F(MixedFeed, IsLabelledByClickingOnAPageThatStandsAlone) {
    int kind = 0;
    const auto apart = [&] {
        ++kind;
        return Stones{at(piece(kind), {random.uniform(50, 110), 60}, 34),
                      at(piece(kind + 1), {random.uniform(200, 270), 70}, 33),
                      at(piece(kind + 2), {random.uniform(50, 270), 200}, 34)};
    };
    cameras_in_use = 2;
    record("feed", 20, apart);
    remove_all(folder / "feed/labels");
    EXPECT_THAT(teach_labels({"--accept-class", "brick"}).err, HasSubstr("--unlabelled writes a page"));
    const Outcome written = oresight({"teach", "--unlabelled", folder / "feed", "--out", folder / "page"});
    ASSERT_THAT(written.out, HasSubstr("with 60 pieces in 8 groups")) << written.err;

    Browser browser;
    browser.open("file://" + (folder / "page/label.html").string());
    EXPECT_EQ(browser.evaluate("document.querySelectorAll('img[alt=back]').length"), 60);
    browser.type("[name=name]", "Unknown\uE007");
    browser.await_text("#problem", "Choose another name");
    browser.evaluate("document.forms[0].reset()");
    for (const char* name : {"brick", "<b>rest"}) browser.type("[name=name]", name + "\uE007"s);
    // As a person would, it looks at each group's first picture.
    const Json is_red = browser.evaluate(
        R"(Promise.all([...document.querySelectorAll('.piece:first-child img[alt=front]')].map(async image => {
        await image.decode();
        const canvas = new OffscreenCanvas(9, 9).getContext('2d');
        canvas.drawImage(image, 0, 0, 9, 9);
        const [red, , blue] = canvas.getImageData(4, 4, 1, 1).data;
        return red > blue + 50;
    })))");
    for (std::size_t group = 0; group < is_red.size(); ++group) {
        browser.type("#save", is_red[group] == true ? "1" : "2");
        browser.click(fmt::format("section:nth-child({}) h2 button", group + 1));
    }
    browser.await_text("#classes", "1: brick (20)");
    browser.click("#classes button:last-child");
    browser.type("[name=name]", "other");
    browser.click("#rename");
    browser.await_text("#classes", "2: other (40)");
    browser.click("#classes button");
    browser.click(".piece");
    browser.await_text("#progress", "59 of 60");
    copy_file(browser.download("#save"), folder / "feed/labels.json");
    browser.reload();
    browser.type("#load", folder / "feed/labels.json");
    browser.await_text("#progress", "59 of 60");
    browser.set_screen(390, 740);
    EXPECT_TRUE(browser.fits());
    EXPECT_THAT(browser.errors(), ElementsAre());

    const Outcome taught = teach_labels({"--accept-class", "brick"});
    ASSERT_EQ(taught.status, 0) << taught.out << taught.err;
    EXPECT_THAT(decisions_on(6, [&] { return Stones{piece(0)}; }), are_all("accept"));
    EXPECT_THAT(decisions_on(6, [&] { return Stones{piece(1 + ++kind % 2)}; }), are_all("reject"));
}

TEST_F(MixedFeed, ALabelThatCannotBeUsedIsRefusedWithItsCause) {
    record("feed", 2, [&] { return heap(); });
    EXPECT_THAT(teach_labels({"--accept-class", "Brick"}).err,
                HasSubstr("no piece is labelled 'Brick'; the classes are brick,"));
    const auto with = [&](const char* name, const std::string& text) {
        folder.write(Path("feed/labels") / name, text);
        return teach_labels({"--accept-class", "brick"}).err;
    };
    const auto shape = [](const char* label, const char* kind) {
        return fmt::format(
            R"({{"shapes": [{{"label": "{}", "points": [[1, 1], [50, 50]], "shape_type": "{}"}}]}})", label,
            kind);
    };
    EXPECT_THAT(with("2.json", shape("brick", "line")), HasSubstr("2.json: shape 1: a line"));
    EXPECT_THAT(with("2.json", shape("brick\\u0000", "rectangle")), HasSubstr("no control characters"));
    EXPECT_THAT(with("2.json", shape("Brick", "rectangle")), HasSubstr("spell them alike"));
    EXPECT_THAT(with("2.json", "{\"shapes\": ["), HasSubstr("2.json: it is not a whole LabelMe file"));
    EXPECT_THAT(with("2.json", R"({"shapes": [], "imageWidth": 160, "imageHeight": 132})"),
                HasSubstr("drawn on a picture of 160x132"));
    EXPECT_THAT(with("9.json", shape("brick", "circle")), HasSubstr("9.json labels no frame"));
}

}  // namespace
}  // namespace oresight::test
