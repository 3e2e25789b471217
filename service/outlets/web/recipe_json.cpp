#include "service/outlets/web/recipe_json.hpp"

namespace oresight::web {
namespace {

bool measures(const Recipe& recipe, const FeatureInfo& feature) {
    return (!feature.needs_pieces || recipe.pieces) && (!feature.is_by_class || recipe.class_names) &&
           (!feature.needs_classifier || recipe.has_classifier());
}

}  // namespace

Json features_of(const Recipe& recipe) {
    Json json = Json::array();
    for (const FeatureInfo& feature : feature_table) {
        if (measures(recipe, feature)) {
            json.push_back(
                {{"name", feature.name}, {"unit", feature.unit}, {"by_class", feature.is_by_class}});
        }
    }
    return json;
}

Json limits_of(const Recipe& recipe) {
    Json json = Json::object();
    for (const Limit& limit : recipe.accept.all()) {
        const FeatureInfo& feature = info_of(limit.feature);
        for (const auto& [end, bound] : {std::pair("min", limit.least), std::pair("max", limit.most)}) {
            if (!bound) continue;
            Json& entry = json[fmt::format("{}_{}", end, feature.name)];
            (feature.is_by_class ? entry[recipe.class_names->begin()[limit.colour_class]] : entry) =
                feature_json(limit.feature, *bound);
        }
    }
    return json;
}

Limits possible_limits(const Recipe& recipe) {
    Limits limits = recipe.accept;
    for (const Feature feature : all<Feature>) {
        const FeatureInfo& info = info_of(feature);
        const bool counts_colours = feature == Feature::sum || feature == Feature::grade;
        if (!info.takes_limits || !measures(recipe, info) || (counts_colours && recipe.has_classifier())) {
            continue;
        }
        for (int colour_class = 0; colour_class < (info.is_by_class ? std::ssize(*recipe.class_names) : 1);
             ++colour_class) {
            limits.on(feature, colour_class);
        }
    }
    return limits;
}

}  // namespace oresight::web
