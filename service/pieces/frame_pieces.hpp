#pragma once

#include "kernels/backend.hpp"
#include "service/recipe/recipe.hpp"
#include "service/taught/light.hpp"

namespace oresight {

struct Inspected : KernelOutput {
    /// Of a picture that was corrected before the kernels saw it.
    Lighting lighting = Lighting::corrected;
};

/// What the recipe's cube should be counted on.
Relit relit_for(const Recipe& recipe, Side side, const Picture& picture, const Allocate& allocate);

/// The verdict on a pair that stands alone, with its classes and pieces where the recipe has them. With one
/// camera, `back` is empty. Throws `FrameError` where the pieces are too many.
Verdict judge_frame(const Recipe& recipe, Size size, const Inspected& front, const Inspected& back);

/// Throws `FrameError` where they are too many for one result.
void require_few_enough(std::span<const Piece> pieces);

}  // namespace oresight
