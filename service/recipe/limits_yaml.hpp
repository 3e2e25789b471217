#pragma once

#include "service/base/yaml.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// Reads `accept`. The recipe must have its classes and its `pieces` already.
Limits read_limits(const YamlValue& accept, const Recipe& recipe);

/// The same in braces, or nothing where it has none. Stored hashes cover this text.
std::string limits_as_yaml(const Recipe& recipe);

}  // namespace oresight
