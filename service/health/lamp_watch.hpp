#pragma once

#include "service/recipe/recipe.hpp"

namespace oresight::health {

/// Finds a part of one camera's view whose light has changed by itself, as where one of several lamps dims.
/// A correction for the whole view cannot undo that. One thread at a time uses it.
class LampWatch {
public:
    /// Returns whether there is such a part. There is none where the recipe does not correct the light.
    bool note(const ImageView& frame, const Recipe& recipe, Side side);

private:
    /// Whose probes they are.
    std::shared_ptr<const TaughtModel> model_;
    /// For each probe: below 0 where it has been too dark, and above where too bright. 1 is enough.
    std::vector<double> evidence_;
    bool is_uneven_ = false;
};

}  // namespace oresight::health
