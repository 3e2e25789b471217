#pragma once

#include "service/recipe/recipe.hpp"

namespace oresight {

/// Finds pieces in rows of solid cells as they come, by union-find over their runs. It keeps only the last
/// row and the pieces that reach it, so the rows may never end.
class Labeller {
public:
    /// A stream's piece is closed at this many rows of pixels.
    static constexpr int longest_piece = 8192;

    /// The recipe must have `pieces`.
    Labeller(const Recipe& recipe, int frame_width);

    /// The back camera's counts must have been moved down already.
    void add_row(std::span<const Run> solid, std::span<const CellCount> front,
                 std::span<const CellCount> back);
    /// The last row was the picture's last, so the pieces that reach it are cut.
    void close();

    /// The pieces that have ended since the last call, with their rows counted from the row of cells
    /// `origin`. They lack `surface` and `decision`. Beyond `most_pieces`, one more stands for the rest.
    [[nodiscard]] std::vector<Piece> take(std::int64_t origin);

    [[nodiscard]] std::int64_t rows() const { return row_; }
    /// The first row of any piece that has not ended.
    [[nodiscard]] std::int64_t open_from() const;
    /// Whether a piece has been closed for its length since the last call.
    [[nodiscard]] bool take_overlong() { return std::exchange(has_overlong_, false); }

private:
    using Label = std::uint16_t;
    /// Owns the cells that are not solid.
    static constexpr Label nobody = 0;

    /// Connected runs, in cells.
    struct Blob {
        Label joined_to = nobody;
        bool is_cut = false;
        int left = 0;
        int right = 0;
        std::int64_t top = 0;
        std::int64_t last_row = 0;
        std::int64_t area = 0;
        std::int64_t doubled_column_sum = 0;  ///< of the cells' centres
        std::int64_t row_sum = 0;             ///< from `top`, so that it cannot overflow
        Each<Side, ClassCounts> counts{};
    };

    struct LabelledRun {
        Run run;
        Label label;
    };

    Label label_for(Run run, std::span<const LabelledRun> from_first_above);
    Label start_blob(Run run);
    void join(Label kept, Label absorbed);
    Label root_of(Label label);
    void extend(Blob& blob, Run run) const;
    void count(Side side, std::span<const CellCount> counts, int shift);
    void end_blobs_above(std::int64_t row);
    void note_ended(const Blob& blob);

    const int step_;
    const int columns_;
    const int back_right_;
    const std::uint32_t area_above_;
    const std::int64_t most_rows_;

    std::int64_t row_ = 0;
    std::vector<Blob> blobs_{1};
    std::vector<Label> open_;
    std::vector<Label> unused_;
    std::vector<LabelledRun> above_;
    std::vector<LabelledRun> here_;
    /// For each column of this row, and one more for all that lie outside.
    std::vector<Label> owners_;

    /// Their rows count from the row of cells `ended_origin_`.
    std::vector<Piece> ended_;
    std::int64_t ended_origin_ = 0;
    bool has_overlong_ = false;
};

}  // namespace oresight
