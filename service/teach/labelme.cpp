#include "service/teach/labelme.hpp"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "service/base/json.hpp"
#include "service/base/text.hpp"
#include "service/domain/piece.hpp"

namespace oresight::teach {
namespace {

std::vector<cv::Point2d> corners_of(const std::string& kind, std::vector<cv::Point2d> points) {
    if (kind == "polygon" && points.size() >= 3) return points;
    if (kind == "rectangle" && points.size() == 4) return points;
    if (kind == "rectangle" && points.size() == 2) {
        return {points[0], {points[1].x, points[0].y}, points[1], {points[0].x, points[1].y}};
    }
    if (kind != "circle" || points.size() != 2) {
        throw Error("a {} of {} points outlines no piece; use polygons, rectangles or circles", kind,
                    points.size());
    }
    constexpr int sides = 24;
    std::vector<cv::Point2d> corners;
    for (int corner = 0; corner < sides; ++corner) {
        const double angle = 2 * std::numbers::pi * corner / sides;
        corners.push_back(points[0] +
                          cv::norm(points[1] - points[0]) * cv::Point2d(std::cos(angle), std::sin(angle)));
    }
    return corners;
}

Polygon polygon_of(const Json& shape) {
    const std::string label(trimmed(shape.at("label").get<std::string>()));
    if (label.empty() || label.size() > 64 || printable(label) != label) {
        throw Error("a label has 1 to 64 bytes, and no control characters");
    }
    if (lower_case(label) == unknown_class) {
        throw Error("'{}' is what results call a piece that is like no class; choose another label", label);
    }
    std::vector<cv::Point2d> points;
    for (const Json& point : shape.at("points")) {
        const cv::Point2d& added = points.emplace_back(point.at(0).get<double>(), point.at(1).get<double>());
        if (cv::norm(added) > 2 * max_frame_side) throw Error("a point lies far outside of any frame");
    }
    const Json kind = shape.value("shape_type", Json());
    return {label, corners_of(kind.is_null() ? "polygon" : kind.get<std::string>(), std::move(points))};
}

Labels labels_of(const Json& json) {
    Labels labels{.strips = static_cast<std::size_t>(std::clamp(json.value("strips", 1), 1, max_frame_side))};
    if (json.contains("imageWidth") && !json["imageWidth"].is_null()) {
        labels.size = {json["imageWidth"].get<int>(), json.at("imageHeight").get<int>()};
    }
    const auto& shapes = json.at("shapes").get_ref<const Json::array_t&>();
    if (shapes.size() > most_pieces) throw Error("a frame has at most {} pieces", most_pieces);
    try {
        for (const Json& shape : shapes) labels.polygons.push_back(polygon_of(shape));
    } catch (const Error& error) {
        throw Error("shape {}: {}", labels.polygons.size() + 1, error.what());
    }
    return labels;
}

template <typename Read>
auto reading(const Path& file, Read read) {
    // LabelMe puts the whole picture into it unless it is told not to.
    const std::string text = read_file(file, 256 * megabyte);
    try {
        require_modest_json(text);
        return read(Json::parse(text));
    } catch (const Json::exception& error) {
        throw Error("{}: it is not a whole LabelMe file in UTF-8 ({})", file.string(), error.what());
    } catch (const Error& error) {
        throw Error("{}: {}", file.string(), error.what());
    }
}

}  // namespace

cv::Rect2d Polygon::box() const {
    const auto [left, right] = std::ranges::minmax(corners, {}, &cv::Point2d::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &cv::Point2d::y);
    return {cv::Point2d(left.x, top.y), cv::Point2d(right.x, bottom.y)};
}

void Polygon::draw(cv::Mat& cells, int step, int value) const {
    std::vector<cv::Point> points;
    points.reserve(corners.size());
    for (const cv::Point2d corner : corners) points.emplace_back(corner / step - cv::Point2d(0.5, 0.5));
    cv::fillPoly(cells, points, value);
}

Labels read_labels(const Path& file) {
    return reading(file, labels_of);
}

std::map<std::string, Labels> read_saved_labels(const Path& file) {
    return reading(file, [](const Json& json) {
        std::map<std::string, Labels> frames;
        for (const auto& [id, document] : json.at("frames").get_ref<const Json::object_t&>()) {
            try {
                frames[id] = labels_of(document);
            } catch (const Error& error) {
                throw Error("frame {}: {}", id, error.what());
            }
        }
        return frames;
    });
}

}  // namespace oresight::teach
