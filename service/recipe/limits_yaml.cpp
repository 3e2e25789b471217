#include "service/recipe/limits_yaml.hpp"

#include <fmt/ranges.h>

#include <deque>

#include "service/base/json.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;

struct End {
    std::string_view prefix;
    std::optional<double> Limit::*bound;

    [[nodiscard]] std::string key_for(Feature feature) const {
        return fmt::format("{}_{}", prefix, name_of(feature));
    }
};
constexpr std::array ends{End{"min", &Limit::least}, End{"max", &Limit::most}};

void read_by_class(Value value, Feature feature, End end, const ClassNames& names, Limits& limits) {
    if (!names) value.refuse("it needs 'cube_classes', the cube's column that names each colour's class");
    for (const auto& [name, share] : value.entries()) {
        const auto known = std::ranges::find(*names, name);
        if (known == names->end()) {
            share.refuse(
                fmt::format("the cube has no class '{}'; its classes are {}", name, fmt::join(*names, ", ")));
        }
        limits.on(feature, static_cast<int>(known - names->begin())).*end.bound = share.non_negative();
    }
}

void read_bound(Value value, Feature feature, End end, const Recipe& recipe, Limits& limits) {
    const FeatureInfo& info = info_of(feature);
    if (info.needs_pieces && !recipe.pieces) value.refuse("only a recipe with 'pieces' measures this");
    if (info.needs_classifier && !recipe.has_classifier()) {
        value.refuse("only a taught classifier gives this");
    }
    if (recipe.has_classifier() && (feature == Feature::sum || feature == Feature::grade)) {
        value.refuse("a recipe with a classifier counts no colours");
    }
    if (info.is_by_class) return read_by_class(value, feature, end, recipe.class_names, limits);
    limits.on(feature).*end.bound = info.is_whole() ? value.integer(0U, largest_count) : value.non_negative();
}

void read_accepted_classes(Value value, Recipe& recipe) {
    if (!recipe.has_classifier()) value.refuse("only a taught classifier gives this");
    const std::vector<std::string>& names = *recipe.taught->classifier.names;
    for (Value item : value.items()) {
        const auto known = std::ranges::find(names, item.text());
        if (known == names.end()) {
            item.refuse(fmt::format("the model has no class '{}'; its classes are {}", item.text(),
                                    fmt::join(names, ", ")));
        }
        recipe.accepted_classes.set(static_cast<std::size_t>(known - names.begin()));
    }
    if (recipe.accepted_classes.none()) value.refuse("name at least one class");
    recipe.accept.on(Feature::score).least = Classifier::even_score;
}

}  // namespace

std::vector<std::string> accepted_class_names(const Recipe& recipe) {
    std::vector<std::string> names;
    for (std::size_t number = 0; number < recipe.accepted_classes.size(); ++number) {
        if (recipe.accepted_classes[number]) names.push_back(recipe.taught->classifier.names->at(number));
    }
    return names;
}

void read_limits(const YamlValue& accept, Recipe& recipe) {
    Limits& limits = recipe.accept;
    std::deque<std::string> names;
    std::vector<YamlValue::Key> keys{
        {"class", [&](Value v) { read_accepted_classes(v, recipe); }, recipe.has_classifier()}};
    for (const Feature feature : all<Feature>) {
        if (!info_of(feature).takes_limits) continue;
        for (const End end : ends) {
            keys.push_back({names.emplace_back(end.key_for(feature)),
                            [&, feature, end](Value v) { read_bound(v, feature, end, recipe, limits); }});
        }
    }
    accept.read_keys(keys);
    for (const Limit& limit : limits.all()) {
        if (recipe.pieces && !info_of(limit.feature).is_whole() && std::max(limit.least, limit.most) > 1) {
            accept.refuse(fmt::format("a piece's {} runs from 0 to 1, so 10% is 0.1",
                                      limit.subject(recipe.class_names)));
        }
        if (limit.most && limit.least > limit.most) {
            accept.refuse(fmt::format("min_{0} is above max_{0}", limit.subject(recipe.class_names)));
        }
    }
}

std::string limits_as_yaml(const Recipe& recipe) {
    std::vector<std::string> entries;
    if (recipe.accepted_classes.any()) entries.push_back("class: " + to_line(accepted_class_names(recipe)));
    for (const Feature feature : all<Feature>) {
        for (const End end : ends) {
            std::vector<std::string> by_class;
            for (const Limit& limit : recipe.accept.all()) {
                const std::optional<double> bound = limit.*end.bound;
                if (limit.feature != feature || !bound) continue;
                if (info_of(feature).is_by_class) {
                    by_class.push_back(fmt::format(
                        "{}: {}", to_line(recipe.class_names->begin()[limit.colour_class]), *bound));
                } else {
                    entries.push_back(fmt::format("{}: {}", end.key_for(feature), *bound));
                }
            }
            if (!by_class.empty()) {
                entries.push_back(fmt::format("{}: {{{}}}", end.key_for(feature), fmt::join(by_class, ", ")));
            }
        }
    }
    return entries.empty() ? "" : fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace oresight
