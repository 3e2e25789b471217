#pragma once

#include "service/pieces/extent.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// Turns each camera's rows of cells into pieces, as they come.
class PieceFinder {
public:
    virtual ~PieceFinder() = default;

    /// Uses up those of the rows that need not wait for more.
    virtual void add(Each<Side, Cells>& waiting) = 0;
    /// These are the picture's last rows, so the pieces that reach them are cut.
    virtual void close(Each<Side, Cells>& waiting) = 0;

    /// The pieces that have ended since the last call, with their rows counted from the row of cells
    /// `origin`. They lack `surface` and `decision`. Beyond `most_pieces`, one more stands for the rest.
    [[nodiscard]] virtual std::vector<Piece> take(std::int64_t origin) = 0;
    /// The first row of cells on which the pieces that are still to come depend.
    [[nodiscard]] virtual std::int64_t depends_from() const = 0;
    /// Whether a piece has been closed for its length since the last call.
    [[nodiscard]] virtual bool take_overlong() = 0;
    /// The worst since the last call.
    [[nodiscard]] virtual Lighting take_lighting() { return Lighting::corrected; }

protected:
    static int most_rows(const Recipe& recipe) {
        return (recipe.is_stream() ? longest_piece : max_frame_side) / recipe.model->sampling.step;
    }
};

}  // namespace oresight
