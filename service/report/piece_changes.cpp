#include "service/report/piece_changes.hpp"

#include <list>

#include "service/explain/cell_pictures.hpp"

namespace oresight::report {
namespace {

bool are_the_same(const Piece& one, const Piece& other) {
    return 3 * (box_of(one) & box_of(other)).area() >= box_of(one).area() + box_of(other).area();
}

}  // namespace

std::size_t keep_changes(Result& before, Result& after) {
    auto* old = std::get_if<Verdict>(&before.outcome);
    auto* now = std::get_if<Verdict>(&after.outcome);
    if (old == nullptr || now == nullptr || !old->pieces || !now->pieces) {
        return before.decision() == after.decision() ? 0 : 1;
    }

    std::vector<Piece> from;
    std::vector<Piece> to;
    // Both lists run from the top down, so a piece's twin is among the first that are left.
    std::list<Piece> unmatched(now->pieces->begin(), now->pieces->end());
    for (const Piece& piece : *old->pieces) {
        const auto twin =
            std::ranges::find_if(unmatched, [&](const Piece& other) { return are_the_same(piece, other); });
        if (twin == unmatched.end() || twin->decision != piece.decision) from.push_back(piece);
        if (twin == unmatched.end()) continue;
        if (twin->decision != piece.decision) to.push_back(*twin);
        unmatched.erase(twin);
    }
    const std::size_t changes = from.size() + unmatched.size();
    to.insert(to.end(), unmatched.begin(), unmatched.end());
    old->pieces = std::make_shared<std::vector<Piece>>(std::move(from));
    now->pieces = std::make_shared<std::vector<Piece>>(std::move(to));
    return changes;
}

}  // namespace oresight::report
