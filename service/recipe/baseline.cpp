#include "service/recipe/baseline.hpp"

#include "service/base/yaml.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;

Range read_range(Value value) {
    Range range;
    value.read_keys({{"low", [&](Value v) { range.low = v.non_negative(); }, YamlValue::required},
                     {"high", [&](Value v) { range.high = v.non_negative(); }, YamlValue::required}});
    if (range.low > range.high) value.refuse("low is above high");
    return range;
}

/// Reads a mapping whose keys are an enumeration's names.
template <typename Enum, typename Item, typename Read>
void read_each(Value value, Each<Enum, Item>& items, Read read) {
    std::vector<YamlValue::Key> keys;
    keys.reserve(items.size());
    for (const Enum key : all<Enum>) {
        keys.push_back({name_of(key), [&, key](Value v) { read(v, items[key]); }});
    }
    value.read_keys(keys);
}

}  // namespace

Baseline read_baseline(const Path& file) {
    Baseline baseline{};
    read_each(YamlValue::load(file), baseline, [](Value camera, CameraBaseline& ranges) {
        read_each(camera, ranges,
                  [](Value value, std::optional<Range>& range) { range = read_range(value); });
    });
    return baseline;
}

std::string to_yaml(const Baseline& baseline) {
    std::string yaml = "# What the cameras see while they are healthy.\n";
    for (const Side side : both_sides) {
        if (baseline[side] == CameraBaseline{}) continue;
        yaml += fmt::format("{}:\n", name_of(side));
        for (const Reading reading : all<Reading>) {
            if (const auto& range = baseline[side][reading]) {
                yaml += fmt::format("  {}: {{low: {:.3g}, high: {:.3g}}}\n", name_of(reading), range->low,
                                    range->high);
            }
        }
    }
    return yaml;
}

}  // namespace oresight
