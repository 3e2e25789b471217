#include <fmt/ranges.h>

#include <opencv2/imgproc.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/host.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/overlay.hpp"
#include "service/explain/strip_stack.hpp"
#include "service/pieces/taught_finder.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "service/sources/recording/recording.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/recipe_text.hpp"
#include "tools/cli/replay_recording.hpp"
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

cv::Mat3b draw_side(const cv::Mat3b& frame, Side side, Overlay& overlay) {
    const int zoom = std::clamp(divide_up(least_panel_width, frame.cols), 1,
                                std::max(1, 2 * least_panel_width / frame.rows));
    cv::Mat3b panel;
    cv::resize(frame, panel, {}, zoom, zoom, cv::INTER_NEAREST);
    overlay.draw(panel, side, view_of(frame));
    cv::copyMakeBorder(panel, panel, 0, 0, 0, std::max(least_panel_width - panel.cols, 0) + 8,
                       cv::BORDER_CONSTANT, cv::Scalar::all(255));
    return panel;
}

std::string beside(const std::string& number, const std::string& limit, bool holds) {
    return limit.empty() ? number + ": no limit"
                         : fmt::format("{}: {} {}", number, holds ? "meets" : "FAILS", limit);
}

std::string reason_for(const Piece& piece, const Limit& limit, const Recipe& recipe) {
    const double value = limit.value_of(piece);
    std::string number =
        limit.subject(recipe.class_names) +
        (info_of(limit.feature).is_whole() ? fmt::format(" {}", value) : fmt::format(" {:.4g}", value));
    if (limit.feature == Feature::sum) {
        number += fmt::format(" (front {}, back {})", piece.sum_front, piece.sum_back);
    }
    return beside(number, limit.range(), limit.holds_for(piece));
}

std::vector<std::string> reasons_for(const Verdict& verdict, const Recipe& recipe) {
    std::vector<std::string> lines{fmt::format("decision: {}", name_of(verdict.decision))};
    if (!verdict.doubt().empty()) lines.push_back(fmt::format("suspect: {}", verdict.doubt()));
    if (verdict.pieces) {
        const auto accepted = std::ranges::count(*verdict.pieces, Decision::accept, &Piece::decision);
        lines.push_back(fmt::format("pieces: {}", verdict.pieces->size()));
        lines.push_back(
            fmt::format("{} accept, {} reject", accepted, std::ssize(*verdict.pieces) - accepted));
        if (recipe.is_stream()) {
            lines.emplace_back("Judged here: pieces that end in the lowest strip");
        }
        return lines;
    }
    lines.push_back(beside(fmt::format("span {}", verdict.span), fmt::format("> {}", recipe.span_above),
                           verdict.span > recipe.span_above));
    lines.push_back(beside(fmt::format("area {}", verdict.area), fmt::format("> {}", recipe.area_above),
                           verdict.area > recipe.area_above));
    Limits shown = recipe.accept;
    for (const Feature feature : {Feature::sum, Feature::grade}) shown.on(feature);
    for (const Limit& limit : shown.all()) lines.push_back(reason_for(verdict.whole(), limit, recipe));
    return lines;
}

/// For each of the stack's pieces, the features that decided its class. Results do not keep them, so they are
/// measured again.
std::vector<std::string> deciding_features(const Recipe& recipe, const Each<Side, StripStack>& stacks) {
    const std::vector<Piece>& pieces = stacks[Side::front].pieces();
    std::vector<std::string> texts(pieces.size());
    if (!recipe.has_classifier()) return texts;
    const auto cpu = make_cpu_backend();
    Each<Side, Rows<Swatch>> swatches;
    Size size;
    for (const Side side : sides_of(recipe.cameras)) {
        const cv::Mat3b picture = stacks[side].picture();
        size = view_of(picture).size;
        swatches[side] =
            cpu->make_inspector()->inspect({recipe.model, side, view_of(picture)}).cells.swatches;
    }
    const std::vector<TraitInfo> traits = describe_traits(recipe.cameras);
    for (const Found& found :
         find_in_frame(recipe, size, swatches[Side::front], swatches[Side::back]).pieces) {
        const Piece* piece = piece_like(found.piece, pieces);
        if (piece == nullptr) continue;
        std::vector<std::string> reasons;
        for (const auto [trait, is_more] : recipe.taught->classifier.reasons(found.traits, *piece)) {
            reasons.push_back(fmt::format("{} {}", is_more ? "more" : "less", traits[trait].name));
        }
        if (reasons.empty()) continue;
        texts.begin()[piece - pieces.data()] =
            fmt::format("{} {}", piece->is_unknown ? ", with far" : ", decided by", fmt::join(reasons, ", "));
    }
    return texts;
}

void print_pieces(const Verdict& verdict, const Recipe& recipe, std::span<const std::string> features) {
    std::size_t number = 0;
    for (const Piece& piece : verdict.listed_pieces()) {
        std::string line = fmt::format("piece {} at {}, {}{}: {}", number + 1, piece.x, piece.y,
                                       piece.is_cut ? ", cut" : "", name_of(piece.decision));
        if (recipe.has_classifier()) {
            line += fmt::format("; class {}{}", verdict.class_of(piece), features[number]);
        }
        for (const Limit& limit : recipe.accept.all()) line += "; " + reason_for(piece, limit, recipe);
        print_line(printable(line));
        ++number;
    }
}

Verdict verdict_on(const Recording& recording, std::size_t pair, const SharedRecipe& recipe) {
    Alarms alarms;
    Engine engine({.kind = BackendKind::cpu}, alarms);
    Result found;
    replay_recording(recording, {pair, pair + 1}, recipe, engine, alarms,
                     [&](Result result, const eject::Exposure&) {
                         found = std::move(result);
                         return true;
                     });
    if (const Fault* fault = found.fault()) throw Error("{}", fault->message);
    return *found.verdict();
}

/// A stream's strip goes with as many above it as its pieces lie on.
Each<Side, StripStack> pictures_for(const Recording& recording, std::size_t pair, const Recipe& recipe,
                                    const Verdict& verdict) {
    Each<Side, StripStack> stacks;
    for (auto pieces = verdict.listed_pieces();; pieces = {}, --pair) {
        const auto pictures = recording.pictures(pair, recipe.decoding, allocate_pages);
        bool has_room = true;
        for (const Side side : sides_of(recipe.cameras)) {
            has_room = stacks[side].add_above(pictures[side].view, pieces);
        }
        const auto is_cut_off = [](const Piece& piece) { return piece.top < 0; };
        if (!has_room || std::ranges::none_of(stacks[Side::front].pieces(), is_cut_off)) return stacks;
    }
}

cv::Mat3b draw_caption(const std::vector<std::string>& lines, std::span<const Ink> inks, int width,
                       int panel_width) {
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
    const auto shared = std::make_shared<const Recipe>(read_recipe(job.recipe).recipe);
    const Recipe& recipe = *shared;
    const Recording recording = open_recording(job.recording, recipe);
    const auto pair = recording.find(job.frame);
    if (!pair) {
        throw Error("{} has no frame '{}'; its first is '{}'", job.recording.string(), job.frame,
                    recording.id(0));
    }
    const Verdict verdict = verdict_on(recording, *pair, shared);
    const Each<Side, StripStack> stacks = pictures_for(recording, *pair, recipe, verdict);
    Overlay overlay(recipe, stacks[Side::front].pieces(), true);
    std::vector<cv::Mat> panels;
    for (const Side side : sides_of(recipe.cameras)) {
        panels.push_back(draw_side(stacks[side].picture(), side, overlay));
    }

    const auto reasons = reasons_for(verdict, recipe);
    cv::Mat picture;
    cv::hconcat(panels, picture);
    cv::vconcat(picture, draw_caption(reasons, inks_of(recipe), picture.cols, panels.front().cols), picture);
    write_file(job.out, encode(".png", picture));
    for (const std::string& line : reasons) print_line(printable(line));
    print_pieces(verdict, recipe, deciding_features(recipe, stacks));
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
