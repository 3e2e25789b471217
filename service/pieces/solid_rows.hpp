#pragma once

#include "service/pieces/cell_vote.hpp"
#include "service/recipe/recipe.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight {

/// Whether what looks like a shadow, and has no piece to cast it, is a piece.
enum class GreyStones { unsought, sought };

/// Tells one camera's pieces from its taught background, row by row.
class SolidRows {
public:
    struct Row {
        std::span<const Run> solid;
        /// Those, and the cells that look like shadows. Empty unless grey stones are sought.
        std::span<const Run> with_shadows;
    };

    /// A stream's `frame` is any of its strips. The recipe's model and its taught model outlive it.
    SolidRows(const Recipe& recipe, Side side, Size frame, GreyStones grey_stones);

    /// How many rows its answers come behind.
    [[nodiscard]] int delay() const { return outlining_.smoothing; }
    /// Takes the next corrected row, or an empty one below the last. Returns the row `delay` before it, which
    /// is valid until the next call.
    Row add(std::span<const Swatch> row);

private:
    void weigh(std::span<const Swatch> row);

    const Scenery& scenery_;
    const Outlining outlining_;
    const int step_;
    const Size grid_;
    const bool is_stream_;
    const std::uint64_t* mask_words_ = nullptr;
    MaskLayout mask_layout_;

    std::int64_t row_ = 0;
    /// Used where the frame has another width than the background.
    std::vector<Swatch> stretched_;
    std::vector<Swatch> differences_;
    std::vector<std::int8_t> evidence_;
    CellVote vote_;
    /// The same, where a shadow is not background.
    std::vector<std::int8_t> shadow_evidence_;
    std::optional<CellVote> shadow_vote_;
};

}  // namespace oresight
