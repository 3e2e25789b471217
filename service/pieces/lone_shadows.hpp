#pragma once

#include "service/pieces/labeller.hpp"
#include "service/pieces/region.hpp"

namespace oresight {

/// Finds what looks like a shadow and has no piece to cast it, which is a grey stone.
class LoneShadows {
public:
    /// Those of more than `area_above` cells, on a grid of so many columns.
    LoneShadows(int columns, int most_rows, std::int64_t area_above)
        : columns_(columns), area_above_(area_above), labeller_(most_rows) {}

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
        bool has_piece = false;

        void absorb(Shadow& other);
    };
    using Shadows = Labeller<Shadow>;

    void note_ended(Shadows::Blob& blob, std::vector<Region>& stones) const;

    int columns_;
    std::int64_t area_above_;
    Shadows labeller_;
};

}  // namespace oresight
