#include <opencv2/imgproc.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/overlay.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "service/sources/recording/recording.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/recipe_text.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct ExplainJob {
    Path recording;
    std::string frame;
    Path recipe;
    Path out;
};

constexpr int least_panel_width = 640;

cv::Mat3b draw_side(cv::Mat3b frame, Side side, const Layers& layers) {
    const int zoom = std::clamp(divide_up(least_panel_width, frame.cols), 1,
                                std::max(1, 2 * least_panel_width / frame.rows));
    cv::resize(frame, frame, {}, zoom, zoom, cv::INTER_NEAREST);
    draw_overlay(frame, side, layers);
    cv::copyMakeBorder(frame, frame, 0, 0, 0, std::max(least_panel_width - frame.cols, 0) + 8,
                       cv::BORDER_CONSTANT, cv::Scalar::all(255));
    return frame;
}

std::vector<std::string> reasons_for(const Verdict& verdict, const Recipe& recipe) {
    const auto beside = [](const std::string& number, const std::string& limit, bool holds) {
        return limit.empty() ? number + ": no limit"
                             : fmt::format("{}: {} {}", number, holds ? "meets" : "FAILS", limit);
    };
    return {
        fmt::format("decision: {}", name_of(verdict.decision)),
        beside(fmt::format("span {}", verdict.span), fmt::format("> {}", recipe.span_above),
               verdict.span > recipe.span_above),
        beside(fmt::format("area {}", verdict.area), fmt::format("> {}", recipe.area_above),
               verdict.area > recipe.area_above),
        beside(fmt::format("sum {} (front {}, back {})", verdict.sum(), verdict.sum_front, verdict.sum_back),
               limits_text(recipe.sum), recipe.sum.hold_for(verdict.sum())),
        beside(fmt::format("grade {:.4g}", verdict.grade), limits_text(recipe.grade),
               recipe.grade.hold_for(verdict.grade))};
}

cv::Mat3b draw_caption(const std::vector<std::string>& lines, int width, int panel_width) {
    const int line_height = panel_width / 24;
    const double scale = line_height / 40.0;
    cv::Mat3b caption(line_height * static_cast<int>(lines.size() + 1), width, cv::Vec3b::all(255));
    const auto write = [&](const std::string& text, int x, int line) {
        cv::putText(caption, text, {x, line * line_height}, cv::FONT_HERSHEY_SIMPLEX, scale,
                    cv::Scalar::all(30), std::max(1, line_height / 22), cv::LINE_AA);
    };
    int line = 0;
    for (const std::string& text : lines) write(text, line_height / 2, ++line);
    line = 0;
    for (const Ink& ink : inks) {
        // The top lines are short, so with one camera the legend still fits beside them.
        const int left = width - 7 * line_height - (line % 2 == 0 ? 7 * line_height : 0);
        const int row = line++ / 2 + 1;
        cv::rectangle(caption,
                      cv::Rect(left, row * line_height - line_height / 2, line_height / 2, line_height / 2),
                      ink.scalar(), cv::FILLED);
        write(ink.meaning, left + line_height * 3 / 4, row);
    }
    return caption;
}

Exit explain(const ExplainJob& job) {
    if (lower_case(job.out.extension().native()) != ".png") throw Error("--out must name a .png file");
    const Recipe recipe = read_recipe(job.recipe).recipe;
    const Recording recording = open_recording(job.recording, recipe);
    const auto pair = recording.find(job.frame);
    if (!pair) {
        throw Error("{} has no frame '{}'; its first is '{}'", job.recording.string(), job.frame,
                    recording.id(0));
    }
    const auto pictures = recording.pictures(*pair, recipe.decoding, allocate_pages);

    const auto cpu = make_cpu_backend(1);
    Layers layers(recipe.model);
    Each<Side, Measurement> measured{};
    std::vector<cv::Mat> panels;
    for (const Side side : sides_of(recipe.cameras)) {
        recipe.require_fit(side, pictures[side].view.size);
        measured[side] = cpu->make_inspector()->inspect({recipe.model, side, pictures[side].view});
        const cv::Mat3b frame = to_matrix(pictures[side].view);
        if (layers.measure(side, frame) != measured[side]) {
            throw Error("the drawing disagrees with the kernel, which is a bug");
        }
        panels.push_back(draw_side(frame, side, layers));
    }
    const auto reasons = reasons_for(recipe.judge(measured[Side::front], measured[Side::back]), recipe);
    cv::Mat picture;
    cv::hconcat(panels, picture);
    cv::vconcat(picture, draw_caption(reasons, picture.cols, panels.front().cols), picture);
    write_file(job.out, encode(".png", picture));
    for (const std::string& line : reasons) print_line(line);
    return Exit::done;
}

}  // namespace

void add_explain_command(Command program) {
    Command command = program.subcommand("explain", "Draw why one pair got its decision");
    ExplainJob& job = command.runs(explain);
    add_recording_argument(command, job.recording).required();
    command.text("frame", job.frame, "The pair's id, as results give it").required();
    add_recipe_option(command, job.recipe);
    command.path("--out", job.out, "The PNG file to write").required();
}

}  // namespace oresight::tools
