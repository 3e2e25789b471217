#include "service/teach/label_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <opencv2/imgproc.hpp>

#include "service/base/json.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/strip_stack.hpp"
#include "service/teach/finder_teacher.hpp"
#include "service/teach/likeness.hpp"

namespace oresight::teach {
namespace {

/// About as many as one person will look through.
constexpr double most_pieces_shown = 3000;
constexpr std::size_t whole_sheets_shown = 3;
constexpr int close_up_side = 128;

constexpr const char* page_head =
#include "label_page.html.inc"
    ;
constexpr const char* page_script =
#include "label_page.js.inc"
    ;

struct ShownSheet {
    Json frame;
    std::vector<Json> pieces;
    std::vector<Traits> traits;
};

cv::Mat3b picture_of(const Sheet& sheet, Side side) {
    StripStack stack;
    for (std::size_t pair = sheet.pairs.end; pair-- > sheet.pairs.first;) {
        stack.add_above(sheet.bucket->pictures(pair)[side].view, {});
    }
    return stack.picture();
}

std::vector<cv::Point> outline_of(const Region& region, int step) {
    const auto outlines = region.outlines(step);
    const auto& longest = *std::ranges::max_element(outlines, {}, &std::vector<cv::Point>::size);
    std::vector<cv::Point> corners;
    cv::approxPolyDP(longest, corners, step / 2.0, true);
    return corners.size() < 3 ? longest : corners;
}

/// `corners` are on the whole picture, of which `part` may be a part.
std::string outlined(const cv::Mat3b& part, std::vector<std::vector<cv::Point>> outlines, int side) {
    cv::Size whole;
    cv::Point origin;
    part.locateROI(whole, origin);
    cv::Mat3b small = thumbnail_of(view_of(part), side);
    for (auto& corners : outlines) {
        for (cv::Point& corner : corners) {
            corner = (corner - origin) * (static_cast<double>(small.cols) / part.cols);
        }
    }
    cv::polylines(small, outlines, true, cv::Scalar(60, 240, 255), 1, cv::LINE_AA);
    return to_data_url(small);
}

ShownSheet show_sheet(const ReadSheet& read, const Finder& finder, bool shows_whole) {
    const Sheet& sheet = *read.sheet;
    const int step = finder.recipe.taught->step;
    const cv::Mat3b picture = picture_of(sheet, Side::front);
    const cv::Mat3b back = finder.recipe.cameras > 1 ? picture_of(sheet, Side::back) : cv::Mat3b();
    ShownSheet shown{{{"id", sheet.bucket->recording().id(sheet.pairs.first)},
                      {"strips", sheet.pairs.end - sheet.pairs.first},
                      {"width", read.frame.width},
                      {"height", read.frame.height}}};
    std::vector<std::vector<cv::Point>> outlines;
    for (const Found& found :
         find_on_side(finder.recipe, read.frame, Side::front, read.swatches[Side::front]).pieces) {
        const auto& corners = outlines.emplace_back(outline_of(found.region, step));
        Json points = Json::array();
        for (const cv::Point corner : corners) points.push_back({corner.x, corner.y});
        shown.pieces.push_back(
            {{"frame", shown.frame["id"]},
             {"points", std::move(points)},
             {"size", std::max(found.piece.width, found.piece.height)},
             {"picture", outlined(close_up_of(picture, found.piece, step), {corners}, close_up_side)}});
        if (!back.empty()) {
            const Piece behind = seen_from_back(found.piece, finder.recipe, back.cols);
            shown.pieces.back()["back_picture"] =
                outlined(close_up_of(back, behind, step), {}, close_up_side);
        }
        shown.traits.push_back(found.traits);
    }
    if (shows_whole) shown.frame["picture"] = outlined(picture, outlines, 1000);
    return shown;
}

/// Within a script element, where no text may look like a tag.
std::string as_script_data(const Json& json) {
    return boost::replace_all_copy(to_line(json), "<", "\\u003c");
}

}  // namespace

LabelPage make_label_page(const Lesson& lesson, const Listener& listener) {
    const Feed feed(lesson, listener);
    const Finder finder = teach_finder(feed, listener);
    const auto show = [&](std::size_t most, LabelPage& page) {
        std::vector<const Sheet*> sheets = feed.spread(most);
        std::erase_if(sheets, std::mem_fn(&Sheet::is_empty));
        listener.begin("finding the pieces", sheets.size());
        std::vector<ShownSheet> shown(sheets.size());
        page.faults =
            feed.visit(sheets, finder.recipe.taught->step, [&](std::size_t place, const ReadSheet& read) {
                shown[place] =
                    show_sheet(read, finder, place % divide_up(sheets.size(), whole_sheets_shown) == 0);
            });
        page.pieces = 0;
        for (const ShownSheet& sheet : shown) page.pieces += sheet.pieces.size();
        return shown;
    };
    LabelPage page;
    std::vector<ShownSheet> sheets = show(folds, page);
    const double pieces_a_sheet =
        std::max(static_cast<double>(page.pieces) / static_cast<double>(sheets.size()), 1.0);
    if (const auto wanted = static_cast<std::size_t>(most_pieces_shown / pieces_a_sheet); wanted > folds) {
        sheets = show(wanted, page);
    }
    if (page.pieces == 0) {
        throw Error("no piece was found in {}; check the light and the trigger", lesson.unlabelled.string());
    }

    Json data{{"recording", lesson.unlabelled.string()},
              {"is_stream", lesson.is_stream},
              {"frames", Json::array()},
              {"pieces", Json::array()}};
    std::vector<Traits> traits;
    for (ShownSheet& sheet : sheets) {
        if (!sheet.frame.is_null()) data["frames"].push_back(std::move(sheet.frame));
        for (Json& piece : sheet.pieces) data["pieces"].push_back(std::move(piece));
        traits.insert(traits.end(), sheet.traits.begin(), sheet.traits.end());
    }
    data["groups"] = group_by_likeness(traits, std::clamp(cvRound(std::sqrt(page.pieces)), 2, 24));
    page.groups = data["groups"].size();
    page.html = fmt::format(
        "{}<script id=\"data\" type=\"application/json\">{}</script>\n<script "
        "type=\"module\">\n{}</script>\n",
        page_head, as_script_data(data), page_script);
    return page;
}

}  // namespace oresight::teach
