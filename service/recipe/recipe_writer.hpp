#pragma once

#include "service/recipe/recipe.hpp"

namespace oresight {

/// Covers the colours, the masks and the settings that are not at their defaults, so that a new key leaves
/// existing hashes alone.
std::string hash_of(const Recipe& recipe);

/// Writes recipe.yaml and its files, which load as a recipe with the same hash. It gets `files` in place of
/// the recipe's own, since a copy that goes with saved frames must find those.
void save_recipe(const Recipe& recipe, const Path& folder, const FileNames& files = {});

}  // namespace oresight
