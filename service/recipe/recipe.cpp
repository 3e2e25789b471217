#include "service/recipe/recipe.hpp"

#include "service/base/text.hpp"

namespace oresight {

void Recipe::require_fit(Side side, Size size) const {
    if (frame_size && size != *frame_size) {
        throw FrameError(FaultCode::wrong_size, "it is {}, and the recipe's frame is {}", to_string(size),
                         to_string(*frame_size));
    }
    const auto& mask = model->mask(side);
    if (!mask || mask->layout_for(size)) return;
    const bool fits_turned = mask->layout_for({size.height, size.width}).has_value();
    throw FrameError(FaultCode::wrong_size,
                     "the {} mask is {}, and a frame of {} needs that size or its grid's, {}{}",
                     name_of(side), to_string(mask->size()), to_string(size),
                     to_string(grid_size(size, model->sampling.step)),
                     fits_turned ? "; it would fit turned, so check mask_rotation" : "");
}

Verdict Recipe::judge(Measurement front, Measurement back) const {
    Verdict verdict{.span = front.span,
                    .area = front.area,
                    .sum_front = front.sum,
                    .sum_back = back.sum,
                    .recipe = name,
                    .recipe_hash = hash};
    if (front.area > 0) verdict.grade = verdict.sum() / pixels_in(front.area);
    if (front.span > span_above && front.area > area_above) {
        verdict.decision = accepts(verdict) ? Decision::accept : Decision::reject;
    }
    return verdict;
}

}  // namespace oresight
