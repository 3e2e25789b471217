#pragma once

#include <map>

#include "service/recipe/recipe.hpp"

namespace oresight {

/// A recipe, with what its files needed the user to state.
struct LoadedRecipe {
    Recipe recipe;
    std::optional<ChannelOrder> unconfirmed_cube_order;  ///< set where the cube has no header
    int mask_rotation = 0;
    bool lacks_back = false;
};

/// Only `check`, which finds it from frames, can do without `pieces.back`.
enum class MissingBack { refused, allowed };

/// Reads a recipe and its files, and checks them in full. An `Error` names the file, the line and the cause.
LoadedRecipe read_recipe(const Path& file, MissingBack missing_back = MissingBack::refused);

/// Loads recipes so that those with the same model share one copy, and with it one set of device buffers.
class RecipeShelf {
public:
    /// Reads each file once.
    SharedRecipe get(const Path& file);
    /// Makes `get` read the files again.
    void forget_files() { by_file_.clear(); }

private:
    std::map<Path, SharedRecipe> by_file_;
    std::map<std::string, std::weak_ptr<const Model>> models_;
};

}  // namespace oresight
