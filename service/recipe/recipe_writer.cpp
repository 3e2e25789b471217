#include "service/recipe/recipe_writer.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "service/base/text.hpp"
#include "service/base/yaml.hpp"
#include "service/recipe/cube_file.hpp"
#include "service/recipe/limits_yaml.hpp"
#include "service/recipe/mask_picture.hpp"
#include "service/taught/model_file.hpp"

namespace oresight {
namespace {

/// The "key: value" entries of one mapping, without those at their defaults.
class Entries {
public:
    template <typename Value>
    void add(std::string_view key, const Value& value, const Value& usual = {}) {
        if (value != usual) entries_.push_back(fmt::format("{}: {}", key, spelling(value)));
    }
    [[nodiscard]] std::string in_braces() const {
        return entries_.empty() ? "" : fmt::format("{{{}}}", fmt::join(entries_, ", "));
    }
    [[nodiscard]] std::string as_lines() const {
        return entries_.empty() ? "" : fmt::format("{}\n", fmt::join(entries_, "\n"));
    }

private:
    template <typename Value>
    static auto spelling(const Value& value) {
        if constexpr (std::is_enum_v<Value>) {
            return name_of(value);
        } else if constexpr (requires { value.has_value(); }) {
            return spelling(value.value());
        } else {
            return value;
        }
    }

    std::vector<std::string> entries_;
};

std::string pieces_of(const Recipe& recipe) {
    const PieceSettings& settings = recipe.pieces.value();
    Entries pieces;
    if (recipe.cameras > 1) {
        pieces.add<std::string>("back", settings.is_back_apart       ? "apart"
                                        : recipe.model->mirrors_back ? "mirrored"
                                                                     : "same");
    }
    pieces.add<std::string>("back_shift", fmt::format("[{}, {}]", settings.back_right, settings.back_down),
                            "[0, 0]");
    pieces.add("area_above", std::optional(settings.area_above));
    pieces.add("stream", settings.is_stream);
    pieces.add("neck", settings.neck);
    if (settings.ignores_slivers) pieces.add<std::string>("slivers", "ignored");
    return pieces.in_braces();
}

std::string size_as_yaml(Size size) {
    return fmt::format("{{width: {}, height: {}}}", size.width, size.height);
}

/// Stored results hold hashes of this text, so its order and spelling must not change.
std::string settings_of(const Recipe& recipe) {
    const Recipe usual;
    const Sampling usual_sampling;
    const Sampling& sampling = recipe.model->sampling;

    Entries presence;
    presence.add("channel", sampling.channel, usual_sampling.channel);
    if (sampling.polarity == Polarity::above) {
        presence.add("above", sampling.threshold, usual_sampling.threshold);
    } else {
        presence.add("below", std::optional(sampling.threshold));
    }
    presence.add("step", sampling.step, usual_sampling.step);
    presence.add("span_above", recipe.span_above, usual.span_above);
    presence.add("area_above", recipe.area_above, usual.area_above);

    Entries prefilter;
    if (const auto& filter = recipe.model->prefilter) {
        prefilter.add("kind", std::optional(filter->kind));
        prefilter.add("size", filter->size);
    }

    Entries top;
    top.add("cameras", recipe.cameras, usual.cameras);
    top.add("mask_sums", recipe.model->mask_sums, true);
    top.add("single_channel", recipe.decoding.single_channel);
    top.add("back_single_channel", recipe.decoding_for(Side::back).single_channel,
            recipe.decoding.single_channel);
    top.add("bit_depth", recipe.decoding.bit_depth);
    if (recipe.frame_size) top.add("frame", size_as_yaml(*recipe.frame_size));
    if (const auto& rescaling = recipe.decoding.rescaling) {
        top.add("back_frame", size_as_yaml(rescaling->from));
    }
    if (const auto& raw = recipe.decoding.raw) top.add("raw_format", std::optional(raw->format));
    top.add("presence", presence.in_braces());
    top.add("accept", limits_as_yaml(recipe));
    top.add("prefilter", prefilter.in_braces());
    if (recipe.pieces) top.add("pieces", pieces_of(recipe));
    return top.as_lines();
}

template <typename Element>
std::uint64_t hash_of_bytes(std::span<const Element> elements) {
    return XXH3_64bits(elements.data(), elements.size_bytes());
}

}  // namespace

std::string hash_of(const Recipe& recipe) {
    std::string summary = fmt::format(
        "{}cube {:016x}\n", settings_of(recipe),
        hash_of_bytes(std::span<const std::uint32_t>(in_plain_order(recipe.model->cube.words()))));
    for (const Side side : both_sides) {
        if (const auto& mask = recipe.model->mask(side)) {
            summary += fmt::format("{} mask {} {:016x}\n", name_of(side), to_string(mask->size()),
                                   hash_of_bytes(mask->own_rows()));
        }
    }
    const Model& model = *recipe.model;
    if (model.lists_cells) {
        summary += fmt::format("cells {:016x} {}\n",
                               hash_of_bytes(std::span<const std::uint32_t>(in_plain_order(model.table()))),
                               model.mirrors_back);
    }
    if (model.takes_swatches) summary += "swatches\n";
    if (recipe.taught) summary += fmt::format("model {:016x}\n", recipe.taught->digest);
    if (recipe.class_names) summary += fmt::format("classes\n{}\n", fmt::join(*recipe.class_names, "\n"));
    return fmt::format("{:016x}", hash_of_bytes(bytes_of(summary)));
}

void save_recipe(const Recipe& recipe, const Path& folder, const FileNames& files) {
    std::string yaml = fmt::format("name: {}\n", yaml_scalar(recipe.name));
    if (recipe.taught) {
        save_taught_model(*recipe.taught, recipe.cameras, folder);
        yaml += "model: model.json\n";
    }
    if (!recipe.has_classifier()) {
        write_file(folder / "cube.csv", to_csv(*recipe.model, recipe.class_names));
        yaml += "cube: cube.csv\n";
    }
    if (recipe.class_names) yaml += "cube_classes: class\n";
    for (const Side side : both_sides) {
        if (const auto& mask = recipe.model->mask(side)) {
            const std::string key = side == Side::front ? "mask" : "back_mask";
            write_file(folder / (key + ".png"), encode_png(picture_of(*mask)));
            yaml += fmt::format("{0}: {0}.png\n", key);
        }
    }
    if (recipe.baseline != Baseline{}) {
        write_file(folder / "baseline.yaml", to_yaml(recipe.baseline));
        yaml += "baseline: baseline.yaml\n";
    }
    if (files != FileNames{}) yaml += fmt::format("files: {}\n", files.to_yaml());
    write_file(folder / "recipe.yaml", yaml + settings_of(recipe));
}

}  // namespace oresight
