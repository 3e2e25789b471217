#include "service/recipe/recipe_reader.hpp"

#include <algorithm>

#include "service/base/text.hpp"
#include "service/base/yaml.hpp"
#include "service/recipe/cube_file.hpp"
#include "service/recipe/limits_yaml.hpp"
#include "service/recipe/recipe_writer.hpp"
#include "service/taught/model_file.hpp"

namespace oresight {
namespace {

void require_back_camera(const YamlValue& value, int cameras) {
    if (cameras == 1) value.refuse("a recipe with 'cameras: 1' has no back camera");
}

using Value = const YamlValue&;

void read_presence(Value presence, Recipe& recipe, Sampling& sampling) {
    bool has_above = false;
    presence.read_keys({
        {"channel", [&](Value v) { sampling.channel = v.choice<Channel>(); }},
        {"above",
         [&](Value v) {
             sampling.threshold = v.integer<std::uint8_t>(0, 255);
             has_above = true;
         }},
        {"below",
         [&](Value v) {
             if (has_above) {
                 v.refuse("give 'above' for a dark background or 'below' for a light one, not both");
             }
             sampling.threshold = v.integer<std::uint8_t>(0, 255);
             sampling.polarity = Polarity::below;
         }},
        {"step", [&](Value v) { sampling.step = 1 << v.index_among(spelled("1", "2", "4", "8")); }},
        {"span_above", [&](Value v) { recipe.span_above = v.integer<std::uint32_t>(0, max_frame_side); }},
        {"area_above", [&](Value v) { recipe.area_above = v.integer(0U, largest_count); }},
    });
}

void read_back_shift(Value value, int step, PieceSettings& pieces) {
    const std::vector<YamlValue> items = value.items();
    if (items.size() != 2) value.refuse("give [right, down] in pixels");
    pieces.back_right = items[0].integer(-max_frame_side, max_frame_side);
    pieces.back_down = items[1].integer(-max_frame_side, max_frame_side);
    if (pieces.back_right % step != 0 || pieces.back_down % step != 0) {
        value.refuse(fmt::format("both must be multiples of the presence step, {}", step));
    }
}

void read_pieces(Value value, MissingBack missing_back, LoadedRecipe& loaded, Model& model) {
    const int cameras = loaded.recipe.cameras;
    PieceSettings& pieces = loaded.recipe.pieces.emplace();
    bool has_back = false;
    const auto of_back = [cameras](Value v) -> Value {
        require_back_camera(v, cameras);
        return v;
    };
    value.read_keys({
        {"back",
         [&](Value v) {
             const std::size_t way = of_back(v).index_among(spelled("mirrored", "same", "apart"));
             model.mirrors_back = way == 0;
             pieces.is_back_apart = way == 2;
             has_back = true;
         }},
        {"back_shift", [&](Value v) { read_back_shift(of_back(v), model.sampling.step, pieces); }},
        {"area_above", [&](Value v) { pieces.area_above = v.integer(0U, largest_count); }},
        {"stream", [&](Value v) { pieces.is_stream = v.boolean(); }},
        {"neck",
         [&](Value v) {
             pieces.neck = v.non_negative();
             if (pieces.neck > 0.9) v.refuse("it is a share of a piece's breadth, from 0 to 0.9");
         }},
        {"slivers",
         [&](Value v) { pieces.ignores_slivers = v.index_among(spelled("judged", "ignored")) == 1; }},
    });
    if (pieces.is_stream && (pieces.is_back_apart || pieces.ignores_slivers)) {
        value.refuse("'back: apart' and 'slivers: ignored' are for one stone a frame, and not for a stream");
    }
    loaded.lacks_back = cameras == 2 && !has_back;
    if (loaded.lacks_back && missing_back == MissingBack::refused) {
        value.refuse(
            "with two cameras, say 'back: mirrored' or 'back: same'; 'oresight check RECORDING --recipe "
            "FILE' finds which");
    }
}

Size read_size(Value frame) {
    Size size;
    frame.read_keys({
        {"width", [&](Value v) { size.width = v.integer(1, max_frame_side); }, YamlValue::required},
        {"height", [&](Value v) { size.height = v.integer(1, max_frame_side); }, YamlValue::required},
    });
    return size;
}

Filter read_prefilter(Value prefilter) {
    Filter filter;
    prefilter.read_keys({
        {"kind", [&](Value v) { filter.kind = v.choice<FilterKind>(2); }, YamlValue::required},
        {"size", [&](Value v) { filter.size = v.index_among(spelled("3", "5")) == 0 ? 3 : 5; }},
    });
    return filter;
}

FileNames read_files(Value files, int cameras) {
    FileNames names;
    const auto pattern = [](Value v) { return v.blame([text = v.text()] { return NamePattern(text); }); };
    files.read_keys({
        {"front", [&](Value v) { names.cameras[Side::front] = pattern(v); }},
        {"back", [&](Value v) { names.cameras[Side::back] = pattern(v); }},
        {"ignore",
         [&](Value v) { std::ranges::transform(v.items(), std::back_inserter(names.ignored), pattern); }},
    });
    files.blame([&] { names.require_fit(cameras); });
    return names;
}

void read_model(Value value, Recipe& recipe, Model& model) {
    const auto taught = std::make_shared<TaughtModel>(
        value.blame([&, path = value.path()] { return read_taught_model(path, recipe.cameras); }));
    recipe.taught = taught;
    model.takes_swatches = taught->finds_pieces();
    if (recipe.is_stream() && (taught->light_rows == 0 || !taught->finds_pieces())) {
        value.refuse("it was taught on frames; for a stream, teach with --stream");
    }
    if (!model.takes_swatches) return;
    if (!recipe.pieces) value.refuse("its classifier judges pieces, so the recipe needs 'pieces'");
    if (model.sampling.step != taught->step) {
        value.refuse(fmt::format("it was taught with 'presence: {{step: {}}}'", taught->step));
    }
}

Mask read_mask(const Path& path, int rotation, int step, const std::optional<Rescaling>& rescaling) {
    try {
        auto picture =
            decode_mask(bytes_of(read_file(path, max_payload_bytes))).turned_anticlockwise(rotation);
        if (rescaling && picture.size == rescaling->from) picture = picture.resized(rescaling->to);
        if (std::ranges::max(picture.pixels) == 0) {
            throw Error("{}: it is all black, and so keeps nothing", path.string());
        }
        return {picture.size, picture.pixels, step};
    } catch (const FrameError& error) {
        throw Error("{}: {}", path.string(), error.what());
    }
}

}  // namespace

LoadedRecipe read_recipe(const Path& file, MissingBack missing_back) {
    const auto model = std::make_shared<Model>();
    LoadedRecipe loaded{.recipe = {.name = file.stem(), .model = model}};
    Recipe& recipe = loaded.recipe;
    CubeColumns columns;
    const auto load_mask = [&](Value v, Side side, std::optional<Mask>& mask) {
        if (side == Side::back) require_back_camera(v, recipe.cameras);
        v.blame([&, path = v.path()] {
            mask = read_mask(path, loaded.mask_rotation, model->sampling.step,
                             recipe.decoding_for(side).rescaling);
            if (recipe.is_stream() && mask->size().height > 1) {
                throw Error("a stream has no fixed rows, so its mask must be one row, and this is {}",
                            to_string(mask->size()));
            }
            if (recipe.frame_size) recipe.require_fit(side, *recipe.frame_size);
        });
    };
    bool has_cube = false;
    const auto load_cube = [&](Value v) {
        if (recipe.has_classifier()) {
            v.refuse("the model's classifier judges the pieces, so it needs no cube");
        }
        has_cube = true;
        CubeFile cube = v.blame([&, path = v.path()] { return read_cube(path, columns); });
        model->cube = std::move(cube.cube);
        model->classes = std::move(cube.classes);
        recipe.class_names = cube.class_names;
        if (!cube.has_header) loaded.unconfirmed_cube_order = columns.order;
    };

    // The files need the keys before them, and the limits need the cube's classes.
    const YamlValue top = YamlValue::load(file);
    top.read_keys({
        {"name", [&](Value v) { recipe.name = v.text(); }},
        {"cameras", [&](Value v) { recipe.cameras = v.integer(1, 2); }},
        {"files", [&](Value v) { recipe.files = read_files(v, recipe.cameras); }},
        {"single_channel", [&](Value v) { recipe.decoding.single_channel = v.choice<SingleChannel>(); }},
        {"back_single_channel",
         [&](Value v) {
             require_back_camera(v, recipe.cameras);
             recipe.decoding.back_single_channel = v.choice<SingleChannel>();
         }},
        {"bit_depth", [&](Value v) { recipe.decoding.bit_depth = v.integer(8, 16); }},
        {"frame", [&](Value v) { recipe.frame_size = read_size(v); }},
        {"back_frame",
         [&](Value v) {
             require_back_camera(v, recipe.cameras);
             if (!recipe.frame_size) v.refuse("give the front camera's size too, as 'frame'");
             const Size size = read_size(v);
             if (size != recipe.frame_size) recipe.decoding.rescaling = {size, *recipe.frame_size};
         }},
        {"raw_format",
         [&](Value v) {
             if (!recipe.frame_size) v.refuse("raw files state no size; add 'frame: {width: W, height: H}'");
             recipe.decoding.raw = {v.choice<RawFormat>(), *recipe.frame_size};
         }},
        {"prefilter", [&](Value v) { model->prefilter = read_prefilter(v); }},
        {"presence", [&](Value v) { read_presence(v, recipe, model->sampling); }},
        {"pieces", [&](Value v) { read_pieces(v, missing_back, loaded, *model); }},
        {"model", [&](Value v) { read_model(v, recipe, *model); }},
        {"baseline",
         [&](Value v) { recipe.baseline = v.blame([path = v.path()] { return read_baseline(path); }); }},
        {"mask_sums", [&](Value v) { model->mask_sums = v.boolean(); }},
        {"mask_rotation",
         [&](Value v) {
             loaded.mask_rotation = 90 * static_cast<int>(v.index_among(spelled("0", "90", "180", "270")));
         }},
        {"mask", [&](Value v) { load_mask(v, Side::front, model->front_mask); }},
        {"back_mask", [&](Value v) { load_mask(v, Side::back, model->back_mask); }},
        {"cube_order", [&](Value v) { columns.order = v.choice<ChannelOrder>(); }},
        {"cube_ignore",
         [&](Value v) {
             for (Value name : v.items()) columns.ignored.push_back(name.text());
         }},
        {"cube_where",
         [&](Value v) {
             for (const auto& [name, value] : v.entries()) columns.where[name] = value.text();
         }},
        {"cube_classes", [&](Value v) { columns.classes = v.text(); }},
        {"cube", load_cube},
        {"accept", [&](Value v) { read_limits(v, recipe); }},
    });
    if (!has_cube && !recipe.has_classifier()) top.refuse("the key 'cube' is missing");
    if (recipe.has_classifier() && recipe.accepted_classes.none()) {
        top.refuse("say which of the model's classes to keep, as in 'accept: {class: [good]}'");
    }
    model->lists_cells = recipe.pieces || model->classes;
    recipe.hash = hash_of(recipe);
    return loaded;
}

SharedRecipe RecipeShelf::get(const Path& file) {
    if (const auto known = by_file_.find(file); known != by_file_.end()) return known->second;
    Recipe recipe = read_recipe(file).recipe;
    std::erase_if(models_, [](const auto& entry) { return entry.second.expired(); });
    // With every other setting at its default, a recipe's hash is its model's.
    auto& twin = models_[hash_of({.model = recipe.model})];
    if (const SharedModel shared = twin.lock()) recipe.model = shared;
    twin = recipe.model;
    return by_file_[file] = std::make_shared<Recipe>(std::move(recipe));
}

}  // namespace oresight
