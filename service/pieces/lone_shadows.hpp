#pragma once

#include "service/pieces/labeller.hpp"
#include "service/pieces/region.hpp"

namespace oresight {

/// Finds what looks like a shadow and has no piece to cast it, which is a grey stone.
class LoneShadows {
public:
    /// All in cells.
    struct Limits {
        int columns = 0;
        int most_rows = 0;
        /// A stone is larger.
        std::int64_t area_above = 0;
        int largest_hole = 0;
    };

    explicit LoneShadows(Limits limits) : limits_(limits), labeller_(limits.most_rows) {}

    /// A piece has ended on the last row that was added.
    void note_piece(const Region& piece);
    /// Takes the next row's pieces and shadows together. Both return the stones that have ended.
    std::vector<Region> add_row(std::span<const Run> with_shadows);
    std::vector<Region> close();

    /// The first row of any shadow that has not ended.
    [[nodiscard]] std::int64_t open_from() const { return labeller_.open_from(); }

private:
    struct Shadow {
        std::vector<RowRun> runs;
        /// Of the pieces in it.
        std::int64_t piece_area = 0;

        void absorb(Shadow& other);
    };
    using Shadows = Labeller<Shadow>;

    [[nodiscard]] bool is_shaped_like_a_stone(const Extent& extent) const;
    void note_ended(Shadows::Blob& blob, std::vector<Region>& stones) const;

    Limits limits_;
    Shadows labeller_;
};

}  // namespace oresight
