#include "service/recipe/recipe.hpp"

#include "service/base/text.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight {

bool Recipe::corrects_light(Side side) const {
    return taught && !taught->light[side].probes.empty();
}

void Recipe::require_fit(Side side, Size size) const {
    if (taught && swatch_grid(size, taught->step).pixels() == 0) {
        throw FrameError(FaultCode::wrong_size, "it is {}, which is less than one cell", to_string(size));
    }
    if (frame_size && size != *frame_size) {
        throw FrameError(
            FaultCode::wrong_size, "it is {}, and the recipe's frame is {}{}", to_string(size),
            to_string(*frame_size),
            side == Side::back ? "; a back camera of another resolution needs 'back_frame'" : "");
    }
    if (is_stream() && size.height % model->sampling.step != 0) {
        throw FrameError(FaultCode::wrong_size,
                         "it has {} rows, and a strip's height must be a multiple of the step, {}",
                         size.height, model->sampling.step);
    }
    const auto& mask = model->mask(side);
    if (mask && is_stream() && mask->size().width != size.width) {
        throw FrameError(FaultCode::wrong_size, "the {} mask is {} wide, and the strip {}", name_of(side),
                         mask->size().width, size.width);
    }
    if (!mask || mask->layout_for(size)) return;
    const bool fits_turned = mask->layout_for({size.height, size.width}).has_value();
    throw FrameError(FaultCode::wrong_size,
                     "the {} mask is {}, and a frame of {} needs that size or its grid's, {}, or one row{}",
                     name_of(side), to_string(mask->size()), to_string(size),
                     to_string(grid_size(size, model->sampling.step)),
                     fits_turned ? "; it would fit turned, so check mask_rotation" : "");
}

Verdict Recipe::judge(Measurement front, Measurement back, const ClassCounts& classes) const {
    Verdict verdict{.span = front.span,
                    .area = front.area,
                    .sum_front = front.sum,
                    .sum_back = back.sum,
                    .recipe = name,
                    .recipe_hash = hash,
                    .classes = classes,
                    .class_names = class_names,
                    .surface = pixels_in(front.area)};
    const Piece stone = verdict.whole();
    verdict.grade = stone.grade();
    if (front.span > span_above && front.area > area_above) verdict.decision = accept.decide(stone);
    return verdict;
}

Verdict Recipe::judge(std::vector<Piece> found, std::optional<Verdict> frame) const {
    if (pieces.value().ignores_slivers && !found.empty()) {
        const Piece stone = std::ranges::max(found, {}, &Piece::area);
        std::erase_if(found, [&](const Piece& piece) { return piece.is_sliver_beside(stone); });
    }
    Piece total;
    for (Piece& piece : found) {
        piece.surface = pixels_in(piece.area);
        piece.decision = accept.decide(piece);
        const bool agrees = total.decision == Decision::empty || total.decision == piece.decision;
        total.decision = agrees ? piece.decision : Decision::mixed;
        total.area += piece.area;
        total.sum_front += piece.sum_front;
        total.sum_back += piece.sum_back;
        std::ranges::transform(total.classes, piece.classes, total.classes.begin(), std::plus());
    }
    if (!frame) frame = judge({total.sum_front, total.area}, {total.sum_back}, total.classes);
    frame->decision = total.decision;
    if (has_classifier()) frame->piece_classes = taught->classifier.names;
    frame->pieces = std::make_shared<std::vector<Piece>>(std::move(found));
    return std::move(*frame);
}

}  // namespace oresight
