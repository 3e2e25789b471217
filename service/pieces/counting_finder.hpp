#pragma once

#include "service/pieces/labeller.hpp"
#include "service/pieces/piece_finder.hpp"

namespace oresight {

/// Finds pieces among the kernel's solid cells, and gives each the counted pixels that it owns.
class CountingFinder final : public PieceFinder {
public:
    /// The recipe must have `pieces`.
    CountingFinder(const Recipe& recipe, int frame_width);

    /// The back camera's counts must have been moved down already.
    void add_row(std::span<const Run> solid, std::span<const CellCount> front,
                 std::span<const CellCount> back);
    void close();

    void add(Each<Side, Cells>& waiting) override;
    void close(Each<Side, Cells>& waiting) override;
    std::vector<Piece> take(std::int64_t origin) override;
    [[nodiscard]] std::int64_t depends_from() const override { return labeller_.open_from(); }
    bool take_overlong() override { return labeller_.take_overlong(); }

private:
    using Counts = Each<Side, ClassCounts>;

    struct PlacedCount {
        std::int64_t row;
        CellCount cell;
        Side side;
    };
    struct Content {
        Counts counts{};
        /// These two are kept only where the blob may be parted.
        std::vector<RowRun> runs;
        std::vector<PlacedCount> cells;

        void absorb(Content& other);
    };
    using Blobs = Labeller<Content>;

    void use_rows(Each<Side, Cells>& waiting, int rows);
    void count(Side side, std::span<const CellCount> counts, int shift);
    void note_ended(Blobs::Blob& blob);
    void note_piece(const Extent& extent, const Counts& counts);

    const PieceSettings settings_;
    const int cameras_;
    const int step_;
    const int columns_;
    Blobs labeller_;
    /// For each column of this row, and one more for all that lie outside.
    std::vector<Blobs::Label> owners_;
    /// The row of the front grid on which the back camera's first waiting row falls.
    std::int64_t back_row_;
    std::vector<std::pair<Extent, Counts>> ended_;
};

}  // namespace oresight
