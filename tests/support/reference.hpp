#pragma once

#include "kernels/backend.hpp"
#include "service/domain/piece.hpp"

namespace oresight::test {

/// The inspection exactly as docs/inspection.md words it, a pixel at a time. It judges every back end.
Measurement reference(const Inspection& inspection);

/// A frame as a recipe with that prefilter sees it.
ImageView reference_smoothed(const Filter& prefilter, const ImageView& frame,
                             std::vector<std::uint8_t>& storage);

/// For an inspection that has a grid.
Cells reference_cells(const Inspection& inspection);

struct PieceRules {
    int back_right = 0;
    int back_down = 0;
    std::uint32_t area_above = 0;
};

/// By flood fill, and not yet judged.
std::vector<Piece> reference_pieces(const Inspection& front, const std::optional<Inspection>& back,
                                    PieceRules rules);

/// The same for an image stage, in tight rows.
std::vector<std::uint8_t> reference(const Stage& stage, const Raster& input);

}  // namespace oresight::test
