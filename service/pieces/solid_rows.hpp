#pragma once

#include "service/recipe/recipe.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight {

/// Tells one camera's pieces from its taught background, row by row.
class SolidRows {
public:
    /// A stream's `frame` is any of its strips. The recipe's model and its taught model outlive it.
    SolidRows(const Recipe& recipe, Side side, Size frame, Shadows shadows);

    /// How many rows its answers come behind.
    [[nodiscard]] int delay() const { return outlining_.smoothing; }
    /// Takes the next corrected row, or an empty one below the last. Returns the solid cells of the row
    /// `delay` before it, which are valid until the next call.
    std::span<const Run> add(std::span<const Swatch> row);

private:
    void weigh(std::span<const Swatch> row, std::int8_t* evidence);
    void list_runs();

    const Scenery& scenery_;
    const Outlining outlining_;
    const Shadows shadows_;
    const int step_;
    const Size grid_;
    const bool is_stream_;
    const std::uint64_t* mask_words_ = nullptr;
    MaskLayout mask_layout_;

    std::int64_t row_ = 0;
    /// Used where the frame has another width than the background.
    std::vector<Swatch> stretched_;
    std::vector<Swatch> differences_;
    /// The last rows in a ring, and their sums down each column, with `delay` blank columns at either end.
    std::vector<std::int8_t> evidence_;
    std::vector<std::int16_t> column_sums_;
    std::vector<std::int16_t> sums_;
    std::vector<std::uint8_t> is_solid_;
    std::vector<Run> runs_;
};

}  // namespace oresight
