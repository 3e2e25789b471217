#pragma once

#include "service/recipe/recipe_reader.hpp"
#include "service/sources/recording/recording.hpp"

namespace oresight::teach {

struct RecipeFit {
    std::size_t pairs_tried = 0;
    /// Settings for which another value suits the frames far better, and frames that the recipe cannot judge.
    std::vector<std::string> warnings;
};

/// Tries other Bayer patterns, bit depths, turns of the masks, back views and the other `cube_order` on a
/// sample of the recording.
RecipeFit try_on_frames(const LoadedRecipe& loaded, const Recording& recording);

}  // namespace oresight::teach
