#include "service/taught/model_file.hpp"

#include <xxhash.h>

#include <opencv2/imgproc.hpp>

#include "kernels/host.hpp"
#include "service/base/json.hpp"
#include "service/codec/matrix.hpp"
#include "service/codec/samples.hpp"

namespace oresight {
namespace {

constexpr int version = 1;

/// With floats for its fractions, which it then writes as briefly as they can be read back.
using ModelJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                       std::uint64_t, float>;

std::string picture_name(Side side) {
    return side == Side::front ? "background.png" : "back_background.png";
}

ModelJson mixture_json(const Mixture& mixture) {
    ModelJson json = ModelJson::array();
    for (const Cluster& cluster : mixture) {
        json.push_back(
            {{"weight", cluster.weight}, {"centre", cluster.centre}, {"covariance", cluster.covariance}});
    }
    return json;
}

ModelJson camera_json(const TaughtModel& model, Side side) {
    const LightReference& light = model.light[side];
    ModelJson json{{"grid", {light.grid.width, light.grid.height}}, {"probes", ModelJson::array()}};
    for (const auto& [column, row, colour] : light.probes) {
        json["probes"].push_back({column, row, colour.red, colour.green, colour.blue});
    }
    if (!model.finds_pieces()) return json;
    const Background& background = model.scenery[side]->background;
    json["quiet"] = background.quiet;
    json["loud"] = background.loud;
    json["spread"] = mixture_json(background.spread);
    json["shadows"] = mixture_json(background.shadows);
    for (const Mixture& material : background.materials) json["materials"].push_back(mixture_json(material));
    return json;
}

ModelJson model_json(const TaughtModel& model, int cameras) {
    ModelJson json{{"version", version}, {"step", model.step}, {"light_rows", model.light_rows}};
    for (const Side side : sides_of(cameras)) json["cameras"].push_back(camera_json(model, side));
    if (!model.finds_pieces()) return json;
    const auto& [smoothing, doubt, largest_hole, contact, shadow_material, shadow_reach, no_stray_shadows] =
        model.outlining;
    json["outlining"] = {{"smoothing", smoothing},
                         {"doubt", doubt},
                         {"largest_hole", largest_hole},
                         {"contact", contact},
                         {"shadow_material", shadow_material},
                         {"shadow_reach", shadow_reach},
                         {"no_stray_shadows", no_stray_shadows}};
    for (const TraitInfo& trait : describe_traits(cameras)) json["traits"].push_back(trait.name);
    for (const auto& [trait, centre, scale, supports] : model.classifier.inputs) {
        json["inputs"].push_back(
            {{"trait", trait}, {"centre", centre}, {"scale", scale}, {"supports", supports}});
    }
    auto name = model.classifier.names->begin();
    for (const auto& [bias, weights, usual, least, most] : model.classifier.classes) {
        json["classes"].push_back({{"name", *name++},
                                   {"bias", bias},
                                   {"weights", weights},
                                   {"usual", usual},
                                   {"least", least},
                                   {"most", most}});
    }
    return json;
}

void require_that(bool holds, std::string_view what) {
    if (!holds) throw Error("it is damaged in {}; copy it again, or teach again", what);
}

int whole_within(const ModelJson& value, int least, int most, std::string_view what) {
    require_that(value.is_number_integer() && value >= least && value <= most, what);
    return value;
}

/// Bounded, so that no sum of them overflows.
std::vector<float> numbers_in(const ModelJson& list, std::size_t count, std::string_view what) {
    auto numbers = list.get<std::vector<float>>();
    require_that(numbers.size() == count &&
                     std::ranges::all_of(numbers, [](float number) { return std::abs(number) < 1e9F; }),
                 what);
    return numbers;
}

Mixture read_mixture(const ModelJson& json) {
    constexpr std::size_t most_clusters = 16;
    require_that(json.is_array() && json.size() <= most_clusters, "a mixture");
    Mixture mixture;
    for (const ModelJson& entry : json) {
        Cluster& cluster = mixture.emplace_back(Cluster{entry.at("weight")});
        std::ranges::copy(numbers_in(entry.at("centre"), 4, "a mixture"), cluster.centre.begin());
        std::ranges::copy(numbers_in(entry.at("covariance"), 16, "a mixture"), cluster.covariance.begin());
        require_that(is_sound(cluster), "a mixture");
    }
    return mixture;
}

LightReference read_light(const ModelJson& json) {
    const ModelJson& grid = json.at("grid");
    LightReference light{{whole_within(grid.at(0), 1, max_frame_side, "its grid"),
                          whole_within(grid.at(1), 1, max_frame_side, "its grid")}};
    require_that(json.at("probes").size() <= 1024, "its probes");
    for (const ModelJson& probe : json.at("probes")) {
        const auto level = [&](std::size_t place) {
            return static_cast<std::uint8_t>(whole_within(probe.at(place), 1, 255, "its probes"));
        };
        light.probes.push_back({whole_within(probe.at(0), 0, light.grid.width - 1, "its probes"),
                                whole_within(probe.at(1), 0, light.grid.height - 1, "its probes"),
                                {level(4), level(3), level(2)}});
    }
    return light;
}

Background read_background(const ModelJson& json, const Path& picture_file) {
    Background background{.quiet = whole_within(json.at("quiet"), 0, 255, "'quiet'"),
                          .loud = whole_within(json.at("loud"), 1, 255, "'loud'"),
                          .spread = read_mixture(json.at("spread")),
                          .shadows = read_mixture(json.at("shadows"))};
    require_that(json.at("materials").size() <= most_classes, "its materials");
    for (const ModelJson& material : json.at("materials")) {
        background.materials.push_back(read_mixture(material));
    }
    const std::string file = read_file(picture_file, max_payload_bytes);
    try {
        const Picture picture =
            decode({.bytes = bytes_of(file)}, {.single_channel = SingleChannel::grey}, allocate_pages);
        background.size = picture.view.size;
        for (const cv::Vec3b& colour : to_matrix(picture.view)) {
            background.picture.push_back({colour[0], colour[1], colour[2], 0});
        }
    } catch (const FrameError& error) {
        throw Error("{}: {}", picture_file.string(), error.what());
    }
    return background;
}

Classifier read_classifier(const ModelJson& json, int cameras) {
    const std::size_t traits = trait_count(cameras);
    require_that(std::ranges::equal(json.at("traits").get<std::vector<std::string>>(),
                                    describe_traits(cameras), {}, {}, &TraitInfo::name),
                 "its traits");
    const ModelJson& classes = json.at("classes");
    require_that(classes.size() >= 2 && classes.size() <= most_classes, "its classes");
    const std::size_t vectors = classes.at(0).at("weights").size();
    Classifier classifier;
    std::vector<std::string> names;
    for (const ModelJson& entry : classes) {
        const std::string name = entry.at("name");
        require_that(name != unknown_class && std::ranges::count(names, name) == 0,
                     "the names of its classes");
        names.push_back(name);
        const auto each_trait = [&](const char* key) {
            return numbers_in(entry.at(key), traits, "its classes");
        };
        classifier.classes.push_back({entry.at("bias"),
                                      numbers_in(entry.at("weights"), vectors, "its classes"),
                                      each_trait("usual"), each_trait("least"), each_trait("most")});
    }
    classifier.names = std::make_shared<std::vector<std::string>>(std::move(names));
    for (const ModelJson& entry : json.at("inputs")) {
        classifier.inputs.push_back({static_cast<std::size_t>(whole_within(
                                         entry.at("trait"), 0, static_cast<int>(traits) - 1, "its inputs")),
                                     entry.at("centre"), entry.at("scale"),
                                     numbers_in(entry.at("supports"), vectors, "its inputs")});
    }
    return classifier;
}

TaughtModel read_model(const ModelJson& json, int cameras, const Path& folder) {
    if (json.at("version") != version) {
        throw Error("it has version {}, and this oresight reads version {}", json.at("version").dump(),
                    version);
    }
    if (std::ssize(json.at("cameras")) != cameras) {
        throw Error("it was taught with 'cameras: {}'", json.at("cameras").size());
    }
    TaughtModel model{.step = whole_within(json.at("step"), 2, 4, "'step'"),
                      .light_rows = whole_within(json.at("light_rows"), 0, 1024, "'light_rows'")};
    require_that(model.step != 3, "'step'");
    for (const Side side : sides_of(cameras)) {
        const ModelJson& camera = json.at("cameras").at(static_cast<std::size_t>(side));
        model.light[side] = read_light(camera);
        if (json.contains("classes")) {
            model.scenery[side] =
                std::make_shared<Scenery>(read_background(camera, folder / picture_name(side)));
        }
    }
    if (model.finds_pieces()) {
        const ModelJson& outlining = json.at("outlining");
        model.outlining = {
            whole_within(outlining.at("smoothing"), 0, 8, "'smoothing'"),
            whole_within(outlining.at("doubt"), -100, 100, "'doubt'"),
            whole_within(outlining.at("largest_hole"), 0, INT32_MAX, "'largest_hole'"),
            outlining.at("contact").get<float>(),
            whole_within(outlining.at("shadow_material"), 0, most_classes, "'shadow_material'"),
            whole_within(outlining.at("shadow_reach"), 0, 256, "'shadow_reach'"),
            outlining.value("no_stray_shadows", false)};
        model.classifier = read_classifier(json, cameras);
    }
    model.digest = digest_of(model, cameras);
    return model;
}

}  // namespace

TaughtModel read_taught_model(const Path& file, int cameras) {
    const std::string text = read_file(file, 32 * megabyte);
    try {
        require_modest_json(text);
        return read_model(ModelJson::parse(text), cameras, file.parent_path());
    } catch (const ModelJson::exception& error) {
        throw Error("{}: it is not a whole model from 'oresight teach' ({})", file.string(), error.what());
    } catch (const Error& error) {
        throw Error("{}: {}", file.string(), error.what());
    }
}

void save_taught_model(const TaughtModel& model, int cameras, const Path& folder) {
    for (const Side side : sides_of(cameras)) {
        if (!model.finds_pieces()) break;
        const Background& background = model.scenery[side]->background;
        cv::Mat colours;
        cv::cvtColor(borrow(reinterpret_cast<const std::uint8_t*>(background.picture.data()), background.size,
                            CV_8UC4),
                     colours, cv::COLOR_BGRA2BGR);
        write_file(folder / picture_name(side), encode(".png", colours));
    }
    // A line for each part keeps it short, and still lets two models be compared.
    const ModelJson json = model_json(model, cameras);
    std::string text;
    for (const auto& [key, part] : json.items()) {
        text += fmt::format("{}\"{}\": {}", text.empty() ? "{" : ",\n ", key, part.dump());
    }
    write_file(folder / "model.json", text + "}\n");
}

std::uint64_t digest_of(const TaughtModel& model, int cameras) {
    const std::vector<std::uint8_t> bytes = ModelJson::to_cbor(model_json(model, cameras));
    std::uint64_t digest = XXH3_64bits(bytes.data(), bytes.size());
    for (const auto& scenery : model.scenery) {
        if (!scenery) continue;
        const std::span picture = scenery->background.picture;
        digest = XXH3_64bits_withSeed(picture.data(), picture.size_bytes(),
                                      digest + static_cast<std::uint64_t>(scenery->background.size.width));
    }
    return digest;
}

}  // namespace oresight
