#include "service/outlets/web/pictures.hpp"

#include "kernels/host.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/overlay.hpp"
#include "service/explain/strip_stack.hpp"
#include "service/pieces/stream.hpp"
#include "service/recipe/recipe_reader.hpp"

namespace oresight::web {
namespace {

constexpr int longer_side = 640;
/// Drawing takes several copies of a frame, for which a larger one would need too much memory.
constexpr std::size_t most_pixels_drawn_on = 32'000'000;

/// A pair to show.
struct Shown {
    Json result;
    std::function<std::optional<Payload>(Side)> fetch;
};
/// Gives the pair that many before the one asked for, if there is one.
using Earlier = std::function<std::optional<Shown>(std::size_t)>;

/// With what is needed to draw them.
std::vector<Piece> pieces_in(const Json& result) {
    std::vector<Piece> pieces;
    for (const Json& piece : result.value("pieces", Json::array())) {
        pieces.push_back(
            {.x = piece.value("x", 0),
             .y = piece.value("y", 0),
             .left = piece.value("left", 0),
             .top = piece.value("top", 0),
             .width = piece.value("width", 0),
             .height = piece.value("height", 0),
             .decision = piece.value("decision", "") == "accept" ? Decision::accept : Decision::reject});
    }
    return pieces;
}

Picture picture_of(const Shown& pair, Side side, const Recipe& recipe) {
    const auto payload = pair.fetch(side);
    if (!payload) throw Error("there is no frame");
    return decode(*payload, recipe.decoding_for(side), allocate_pages);
}

void stack_earlier_strips(StripStack& stack, Size strip, Json below, const Earlier& earlier, Side side,
                          const Recipe& recipe) try {
    const auto number_of = [](const Json& result) { return strip_number(result.value("frame", "")); };
    const auto is_cut_off = [](const Piece& piece) { return piece.top < 0; };
    const auto own = std::ssize(stack.pieces());
    for (int count = 1; count < strips_to_show(strip) ||
                        std::any_of(stack.pieces().end() - own, stack.pieces().end(), is_cut_off);
         ++count) {
        const auto above = earlier(static_cast<std::size_t>(count));
        if (!above || number_of(above->result).value_or(0) + 1 != number_of(below) ||
            !stack.add_above(picture_of(*above, side, recipe).view, pieces_in(above->result))) {
            return;
        }
        below = above->result;
    }
} catch (const Error&) {
    return;  // it is a fault, or has just made way for a newer one
}

std::string with_pictures(const Recipe& recipe, const Earlier& earlier) {
    const Shown pair = earlier(0).value();
    // An inspection of a lossy copy would not be the one that decided.
    const bool is_lossy = recipe.decoding.takes_lossy_evidence;
    Json json{{"result", pair.result}, {"lossy", is_lossy}, {"legend", Json::object()}};
    for (const Ink& ink : is_lossy ? std::vector<Ink>() : inks_of(recipe)) {
        json["legend"][ink.meaning] = fmt::format("#{:06x}", ink.colour.packed());
    }
    Each<Side, StripStack> stacks;
    std::optional<Overlay> overlay;
    for (const Side side : sides_of(recipe.cameras)) {
        const std::string key(name_of(side));
        try {
            const Picture picture = picture_of(pair, side, recipe);
            const Size size = picture.view.size;
            if (const auto& mask = recipe.model->mask(side);
                (mask && !mask->layout_for(size)) || size.pixels() > most_pixels_drawn_on) {
                json[key]["picture"] = to_data_url(thumbnail_of(picture.view, longer_side));
                continue;
            }
            stacks[side].add_above(picture.view, pieces_in(pair.result));
            if (recipe.is_stream()) {
                stack_earlier_strips(stacks[side], size, pair.result, earlier, side, recipe);
            }
            const cv::Mat3b frame = stacks[side].picture();
            // Hundreds of pieces need more room than one stone.
            cv::Mat3b small = thumbnail_of(view_of(frame), recipe.pieces ? 3 * longer_side / 2 : longer_side);
            if (!overlay && recipe.is_stream()) {
                const auto& pieces = stacks[side].pieces();
                json["in_picture"] = {
                    {"rows", frame.rows},
                    {"pieces", pieces.size()},
                    {"accepted", std::ranges::count(pieces, Decision::accept, &Piece::decision)}};
            }
            if (!overlay) overlay.emplace(recipe, stacks[side].pieces());
            if (!is_lossy) overlay->draw(small, side, view_of(frame));
            json[key]["picture"] = to_data_url(small);
        } catch (const Error& error) {
            json[key]["message"] = error.what();
        }
    }
    return to_line(json);
}

}  // namespace

const std::string& Pictures::of(std::span<const KeptPair> oldest_first) {
    const KeptPair& newest = oldest_first.back();
    auto& [seq, json] = last_[newest.record.lane];
    if (seq == newest.record.seq) return json;
    json = with_pictures(*newest.recipe, [&](std::size_t back) -> std::optional<Shown> {
        if (back >= oldest_first.size()) return std::nullopt;
        const KeptPair& pair = oldest_first[oldest_first.size() - 1 - back];
        return Shown{Json::parse(pair.record.json), [&pair](Side side) {
                         return pair.frames[side] ? std::optional(pair.frames[side]->payload())
                                                  : std::nullopt;
                     }};
    });
    seq = newest.record.seq;
    return json;
}

std::string Pictures::of(std::span<const SavedPair> newest_first) {
    const Path& recipe = newest_first.front().recipe;
    Recipe used = read_recipe(recipe).recipe;
    if (newest_first.front().is_lossy) used.decoding = {.takes_lossy_evidence = true};
    return with_pictures(used, [&](std::size_t back) -> std::optional<Shown> {
        if (back >= newest_first.size() || newest_first[back].recipe != recipe) return std::nullopt;
        const SavedPair& saved = newest_first[back];
        return Shown{result_of(saved), [&saved](Side side) -> std::optional<Payload> {
                         if (saved.frames[side].empty()) return std::nullopt;
                         const auto file =
                             std::make_shared<std::string>(read_file(saved.frames[side], max_payload_bytes));
                         return Payload{file, bytes_of(*file)};
                     }};
    });
}

Json result_of(const SavedPair& saved) {
    Json result = Json::parse(read_file(saved.result, PairShelf::largest_result), nullptr, false);
    if (!result.is_object()) throw Error("{} is damaged", saved.result.string());
    return result;
}

}  // namespace oresight::web
