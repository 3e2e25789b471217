#include "service/pieces/frame_pieces.hpp"

#include "service/pieces/counting_finder.hpp"
#include "service/pieces/taught_finder.hpp"

namespace oresight {
namespace {

Verdict judge_by_classifier(const Recipe& recipe, Size size, const Cells& front, const Cells& back) {
    const FrameFinds finds = find_in_frame(recipe, size, front.swatches, back.swatches);
    std::vector<Piece> pieces = pieces_of(finds.pieces);
    require_few_enough(pieces);
    Verdict verdict = recipe.judge(std::move(pieces), std::nullopt);
    verdict.lighting = finds.lighting;
    // A missing back makes a piece unknown, so only those frames and the empty ones need a second look.
    if (recipe.cameras == 1 || !std::ranges::all_of(*verdict.pieces, &Piece::is_unknown)) return verdict;
    const auto behind = find_on_side(recipe, size, Side::back, back.swatches).pieces;
    if (!verdict.present() && shows_a_stone(recipe, behind)) verdict.missed_by = Side::front;
    if (behind.empty() && shows_a_stone(recipe, finds.pieces)) verdict.missed_by = Side::back;
    return verdict;
}

/// Each row goes to the piece that is nearest in height, among those that may be the frame's stone. The edge
/// of a neighbour keeps the rows that it does not share with that stone.
void deal_out_back(const Rows<CellCount>& counts, int step, std::span<Piece> pieces) {
    if (pieces.empty()) return;
    const Piece stone = std::ranges::max(pieces, {}, &Piece::area);
    for (int row = 0; row < counts.size(); ++row) {
        if (counts[row].empty()) continue;
        const int y = row * step;
        // Eroding takes a cell from each piece.
        const auto spans_it = [&](const Piece& piece) {
            return y >= piece.top && y < piece.top + piece.height + step;
        };
        Piece& nearest = *std::ranges::min_element(pieces, {}, [&](const Piece& piece) {
            const bool may_take = piece.is_sliver_beside(stone) ? spans_it(piece) && !spans_it(stone)
                                                                : piece.area >= stone.area / 4;
            return std::pair(!may_take, std::abs(piece.y - y));
        });
        for (const CellCount cell : counts[row]) {
            nearest.sum_back += cell.pixels;
            nearest.classes[cell.colour_class] += cell.pixels;
        }
    }
}

std::vector<Piece> counted_pieces(const Recipe& recipe, int width, const Cells& front, const Cells& back) {
    const int step = recipe.model->sampling.step;
    const PieceSettings& settings = recipe.pieces.value();
    CountingFinder finder(recipe, width);
    // Eroding leaves the grid one row smaller.
    for (int row = 0; row < front.solid.size() - 1; ++row) {
        finder.add_row(front.solid[row], front.counts[row],
                       back.counts[settings.is_back_apart ? -1 : row - settings.back_down / step]);
    }
    finder.close();
    std::vector<Piece> pieces = finder.take(0);
    require_few_enough(pieces);
    if (settings.is_back_apart) deal_out_back(back.counts, step, pieces);
    return pieces;
}

}  // namespace

Relit relit_for(const Recipe& recipe, Side side, const Picture& picture, const Allocate& allocate) {
    // A classifier's swatches are corrected instead, which costs less.
    if (!recipe.corrects_light(side) || recipe.has_classifier()) return {picture};
    return relit(picture, recipe.taught->light[side], recipe.taught->step, allocate);
}

Verdict judge_frame(const Recipe& recipe, Size size, const Inspected& front, const Inspected& back) {
    if (recipe.has_classifier()) return judge_by_classifier(recipe, size, front.cells, back.cells);
    ClassCounts classes{};
    if (recipe.class_names) {
        for (const Inspected* side : {&front, &back}) {
            for (const CellCount cell : side->cells.counts.items()) classes[cell.colour_class] += cell.pixels;
        }
    }
    Verdict whole = recipe.judge(front.totals, back.totals, classes);
    whole.lighting = std::max(front.lighting, back.lighting);
    if (!recipe.pieces) return whole;
    return recipe.judge(counted_pieces(recipe, size.width, front.cells, back.cells), std::move(whole));
}

void require_few_enough(std::span<const Piece> pieces) {
    if (pieces.size() <= most_pieces) return;
    throw FrameError(FaultCode::too_large,
                     "it has more than {} pieces; check the presence rule, or raise pieces.area_above",
                     most_pieces);
}

}  // namespace oresight
