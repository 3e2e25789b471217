#include "service/recipe/limits_yaml.hpp"

#include <fmt/ranges.h>

#include <deque>

#include "service/base/json.hpp"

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
    if (info.is_by_class) return read_by_class(value, feature, end, recipe.class_names, limits);
    limits.on(feature).*end.bound = info.is_whole() ? value.integer(0U, largest_count) : value.non_negative();
}

}  // namespace

Limits read_limits(const YamlValue& accept, const Recipe& recipe) {
    Limits limits;
    std::deque<std::string> names;
    std::vector<YamlValue::Key> keys;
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
    return limits;
}

std::string limits_as_yaml(const Recipe& recipe) {
    std::vector<std::string> entries;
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
