#pragma once

#include "kernels/backend.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// All that the kernels say of one frame.
struct Inspected {
    Measurement totals;
    /// Empty unless the model lists cells.
    Cells cells;
};

Inspected inspect_whole(Inspector& inspector, const Inspection& inspection);

/// The verdict on a pair that stands alone, with its classes and pieces where the recipe has them. With one
/// camera, `back` is empty. Throws `FrameError` where the pieces are too many.
Verdict judge_frame(const Recipe& recipe, int width, const Inspected& front, const Inspected& back);

/// Throws `FrameError` where they are too many for one result.
void require_few_enough(std::span<const Piece> pieces);

}  // namespace oresight
