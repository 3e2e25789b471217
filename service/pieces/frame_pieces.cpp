#include "service/pieces/frame_pieces.hpp"

#include "service/pieces/labeller.hpp"

namespace oresight {

Inspected inspect_whole(Inspector& inspector, const Inspection& inspection) {
    return {inspector.inspect(inspection), inspection.grid() ? inspector.take_cells() : Cells()};
}

Verdict judge_frame(const Recipe& recipe, int width, const Inspected& front, const Inspected& back) {
    ClassCounts classes{};
    if (recipe.class_names) {
        for (const Inspected* side : {&front, &back}) {
            for (const CellCount cell : side->cells.counts.items()) classes[cell.colour_class] += cell.pixels;
        }
    }
    Verdict whole = recipe.judge(front.totals, back.totals, classes);
    if (!recipe.pieces) return whole;

    Labeller labeller(recipe, width);
    const int back_down = recipe.pieces->back_down / recipe.model->sampling.step;
    // Eroding leaves the grid one row smaller.
    for (int row = 0; row < front.cells.solid.size() - 1; ++row) {
        labeller.add_row(front.cells.solid[row], front.cells.counts[row], back.cells.counts[row - back_down]);
    }
    labeller.close();
    std::vector<Piece> pieces = labeller.take(0);
    require_few_enough(pieces);
    return recipe.judge(std::move(pieces), std::move(whole));
}

void require_few_enough(std::span<const Piece> pieces) {
    if (pieces.size() <= most_pieces) return;
    throw FrameError(FaultCode::too_large,
                     "it has more than {} pieces; check the presence rule, or raise pieces.area_above",
                     most_pieces);
}

}  // namespace oresight
