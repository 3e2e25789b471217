#include "tests/system/drawn_feed.hpp"

#include <opencv2/imgproc.hpp>

namespace oresight::test {
namespace {

std::vector<cv::Point> outline_of(const DrawnStone& stone) {
    std::vector<cv::Point> corners;
    cv::ellipse2Poly(stone.centre, stone.half_axes, cvRound(stone.angle), 0, 360, 10, corners);
    return corners;
}

Json labels_of(const std::vector<DrawnStone>& stones) {
    Json shapes = Json::array();
    for (const DrawnStone& stone : stones) {
        Json points = Json::array();
        for (const cv::Point corner : outline_of(stone)) points.push_back({corner.x, corner.y});
        shapes.push_back({{"label", stone.label}, {"points", points}, {"shape_type", "polygon"}});
    }
    return {{"shapes", shapes}};
}

}  // namespace

std::vector<Json> across(const Json& result, const char* field) {
    std::vector<Json> pieces = result.at("pieces");
    std::ranges::sort(pieces, {}, [](const Json& piece) { return piece.value("x", 0); });
    for (Json& piece : pieces) piece = Json(piece.value(field, Json()));
    return pieces;
}

DrawnStone at(DrawnStone stone, cv::Point centre, int radius) {
    stone.centre = centre;
    stone.half_axes = {radius, radius};
    return stone;
}

void DrawnFeed::use_uneven_belt() {
    background.create(264, 320);
    for (int x = 0; x < background.cols; ++x) {
        background.col(x).setTo(cv::Scalar::all(70 + x * 0.22 + (x / 12 % 3) * 5));
    }
}

void DrawnFeed::use_dark_chute() {
    background = cv::Mat3f(264, 320, cv::Vec3f::all(6));
}

DrawnStone DrawnFeed::round_stone(const cv::Scalar& colour, double roughness) {
    const int radius = random.uniform(28, 42);
    return {{random.uniform(60, background.cols - 60), random.uniform(60, background.rows - 60)},
            {radius + random.uniform(0, 6), radius},
            random.uniform(0.0, 180.0),
            colour * random.uniform(0.93, 1.07),
            roughness};
}

cv::Mat3b DrawnFeed::picture_of(const std::vector<DrawnStone>& stones) {
    const auto noise = [&](cv::Size size, int channels, double deviation) {
        cv::Mat values(size, CV_32FC(channels));
        random.fill(values, cv::RNG::NORMAL, 0, deviation);
        if (channels == 1) cv::cvtColor(values, values, cv::COLOR_GRAY2BGR);
        return values;
    };
    cv::Mat scene = background.clone();
    for (const DrawnStone& stone : stones) {
        const std::vector<cv::Point> outline = outline_of(stone);
        const cv::Rect box = cv::boundingRect(outline) & cv::Rect({}, scene.size());
        cv::Mat inside = cv::Mat::zeros(scene.size(), CV_8U);
        cv::fillConvexPoly(inside, outline, 255);
        cv::Mat(noise(box.size(), 1, stone.roughness) + stone.colour).copyTo(scene(box), inside(box));
        if (stone.spot) cv::circle(scene, stone.centre, stone.half_axes.height / 3, *stone.spot, cv::FILLED);
    }
    cv::multiply(scene, light, scene);
    cv::Mat3b picture;
    cv::Mat(scene + noise(scene.size(), 3, 1.5)).convertTo(picture, CV_8U);
    return picture;
}

cv::Mat3b DrawnFeed::seen_by(Side side, const std::vector<DrawnStone>& stones) {
    cv::Mat3b picture = picture_of(stones);
    if (side == back) cv::flip(picture, picture, 1);
    camera(picture, side);
    return picture;
}

void DrawnFeed::put(const std::string& name, Side side, int id, const cv::Mat& picture) {
    folder.write(fmt::format("{}/{}/{}.bmp", name, name_of(side), id),
                 encode(".bmp", {picture.cols, picture.rows}, CV_8UC3, picture.clone().data));
}

void DrawnFeed::record(const std::string& name, int frames, const Draw& draw) {
    remove_all(folder / name);
    for (int id = 1; id <= frames; ++id) {
        const std::vector<DrawnStone> stones = draw();
        for (const Side side : sides_of(cameras_in_use)) put(name, side, id, seen_by(side, stones));
        if (!stones.empty() && !stones.front().label.empty()) {
            folder.write(fmt::format("{}/labels/{}.json", name, id), labels_of(stones).dump());
        }
    }
}

Outcome DrawnFeed::teach(Words more) {
    more.insert(more.begin(), {"teach", "--accept", folder / "good", "--reject", folder / "bad", "--out",
                               folder.path(), "--force"});
    return oresight(more);
}

std::vector<Json> DrawnFeed::replay(const std::string& name, const std::string& backend) {
    const Outcome outcome =
        oresight({"replay", folder / name, "--recipe", folder / "recipe.yaml", "--backend", backend});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.lines();
}

std::multiset<std::string> DrawnFeed::decisions_on(int frames, const Draw& draw) {
    record("unseen", frames, draw);
    std::multiset<std::string> decisions;
    for (const Json& result : replay("unseen")) {
        decisions.insert(result.value("suspect", result.value("decision", "")));
    }
    EXPECT_EQ(decisions.size(), frames);
    return decisions;
}

Json DrawnFeed::send(Client& cameras, const std::vector<DrawnStone>& stones) {
    ++trigger_;
    for (const Side side : sides_of(cameras_in_use)) {
        const cv::Mat3b picture = seen_by(side, stones);
        FrameHeader header =
            header_for(trigger_, side, {.format = PayloadFormat::bgr8, .size = {picture.cols, picture.rows}});
        header.flags = side == front ? FrameHeader::asks_for_result : 0;
        cameras.send_frame(header, oresight::text_of(Bytes(picture.datastart, picture.dataend)));
    }
    return cameras.next();
}

std::string DrawnFeed::suspicion_after(int pairs, Client& cameras, const Draw& draw) {
    while (--pairs > 0) send(cameras, draw());
    return send(cameras, draw()).value("suspect", "");
}

}  // namespace oresight::test
