#include "service/outlets/web/pictures.hpp"

#include "kernels/host.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/overlay.hpp"
#include "service/recipe/recipe_reader.hpp"

namespace oresight::web {
namespace {

constexpr int longer_side = 640;
/// Drawing takes several copies of a frame, for which a larger one would need too much memory.
constexpr std::size_t most_pixels_drawn_on = 32'000'000;

using Fetch = std::function<std::optional<Payload>(Side)>;

std::string with_pictures(Json result, const Recipe& recipe, const Fetch& fetch) {
    Json json{{"result", std::move(result)}};
    for (const Ink& ink : inks) {
        json["legend"][ink.meaning] = fmt::format("#{:06x}", ink.colour.packed());
    }
    Layers layers(recipe.model);
    for (const Side side : sides_of(recipe.cameras)) {
        Json& shown = json[std::string(name_of(side))];
        try {
            const auto payload = fetch(side);
            if (!payload) throw Error("there is no frame");
            const Picture picture = decode(*payload, recipe.decoding_for(side), allocate_pages);
            cv::Mat3b small = thumbnail_of(picture.view, longer_side);
            const auto& mask = recipe.model->mask(side);
            if ((!mask || mask->layout_for(picture.view.size)) &&
                picture.view.size.pixels() <= most_pixels_drawn_on) {
                layers.measure(side, to_matrix(picture.view));
                draw_overlay(small, side, layers);
            }
            shown["picture"] = to_data_url(small);
        } catch (const Error& error) {
            shown["message"] = error.what();
        }
    }
    return to_line(json);
}

}  // namespace

const std::string& Pictures::of(const KeptPair& pair) {
    auto& [seq, json] = last_[pair.record.lane];
    if (seq == pair.record.seq) return json;
    json = with_pictures(Json::parse(pair.record.json), *pair.recipe, [&](Side side) {
        return pair.frames[side] ? std::optional(pair.frames[side]->payload()) : std::nullopt;
    });
    seq = pair.record.seq;
    return json;
}

std::string Pictures::of(const Archive::Saved& saved) {
    return with_pictures(
        result_of(saved), read_recipe(saved.recipe).recipe, [&](Side side) -> std::optional<Payload> {
            if (saved.frames[side].empty()) return std::nullopt;
            const auto file = std::make_shared<std::string>(read_file(saved.frames[side], max_payload_bytes));
            return Payload{file, bytes_of(*file)};
        });
}

Json result_of(const Archive::Saved& saved) {
    Json result = Json::parse(read_file(saved.result, megabyte), nullptr, false);
    if (!result.is_object()) throw Error("{} is damaged", saved.result.string());
    return result;
}

}  // namespace oresight::web
