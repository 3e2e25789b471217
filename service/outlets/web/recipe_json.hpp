#pragma once

#include "service/base/json.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight::web {

/// What its pieces are measured by.
Json features_of(const Recipe& recipe);
/// Under the keys of `accept`.
Json limits_of(const Recipe& recipe);
/// All that it could set a limit on. Where it sets none, the range is open.
Limits possible_limits(const Recipe& recipe);

/// With no point where the feature is a whole number.
inline Json feature_json(Feature feature, double value) {
    return info_of(feature).is_whole() ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

}  // namespace oresight::web
