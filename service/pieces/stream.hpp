#pragma once

#include "service/pieces/piece_finder.hpp"
#include "service/pieces/seam_joiner.hpp"

namespace oresight {

/// One camera's strip, inspected alone.
struct StripView {
    const StripEnds* ends = nullptr;
    const Cells* cells = nullptr;
};
using Strip = Each<Side, StripView>;

/// A strip's place in its stream: the number that its id ends in.
std::optional<std::uint64_t> strip_number(std::string_view id);

inline constexpr std::string_view advice_on_strip_names =
    "a stream's ids must end in consecutive numbers, so give the recipe a pattern with {id} for the counter, "
    "as in \"files: {front: 'front/strip{id}_*.bmp'}\"";

inline constexpr int most_strips_shown = 64;

/// So many strips make a picture in which pieces can be seen whole.
constexpr int strips_to_show(Size strip) {
    return std::clamp(strip.width / 3 / strip.height, 1, most_strips_shown);
}

/// Strips that follow one another with no break. It gives the pieces of the one tall picture, however that is
/// cut. It has no clock and no threads.
class PieceStream {
public:
    /// `seams` is a CPU's, and outlives it.
    PieceStream(SharedRecipe recipe, Size strip, Inspector& seams);

    /// Whether that strip can go on from the last. Recipes that differ only in their limits can share a
    /// stream.
    [[nodiscard]] bool takes(const Recipe& recipe, const Strip& strip) const;

    /// The pieces whose end this strip shows, with their rows counted from its first.
    [[nodiscard]] std::vector<Piece> add(const Strip& strip);
    /// The rest, counted from the last strip's first row.
    [[nodiscard]] std::vector<Piece> close();

    /// The pieces that are still to come depend on no more than so many of the last rows of pixels.
    [[nodiscard]] int rows_in_play() const;
    [[nodiscard]] bool take_overlong() { return finder_->take_overlong(); }
    [[nodiscard]] Lighting take_lighting() { return finder_->take_lighting(); }

private:
    const SharedRecipe recipe_;
    const int step_;
    Inspector& seams_;
    Each<Side, SeamJoiner> joiners_;
    std::unique_ptr<PieceFinder> finder_;

    /// Rows of cells that wait for the other camera's.
    Each<Side, Cells> waiting_;
    /// In rows of cells.
    std::int64_t last_top_ = 0;
    std::int64_t height_ = 0;
    int margin_ = 0;
};

}  // namespace oresight
