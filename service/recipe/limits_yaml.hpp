#pragma once

#include "service/base/yaml.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// Reads `accept`. The recipe must have its classes, its model and its `pieces` already.
void read_limits(const YamlValue& accept, Recipe& recipe);

std::vector<std::string> accepted_class_names(const Recipe& recipe);

/// The same in braces, or nothing where it has none. Stored hashes cover this text.
std::string limits_as_yaml(const Recipe& recipe);

}  // namespace oresight
