#pragma once

#include "service/pieces/endless_band.hpp"
#include "service/pieces/labeller.hpp"
#include "service/pieces/lone_shadows.hpp"
#include "service/pieces/piece_finder.hpp"
#include "service/pieces/solid_rows.hpp"
#include "service/pieces/surface_gauge.hpp"

namespace oresight {

/// A piece with all that is known of it.
struct Found {
    Region region;
    Traits traits{};
    Piece piece;
};

struct FrameFinds {
    /// In the order of their result. They are classified where the model has classes.
    std::vector<Found> pieces;
    Lighting lighting = Lighting::corrected;
};

/// For a recipe with a taught background. With one camera, `back` is empty.
FrameFinds find_in_frame(const Recipe& recipe, Size frame, const Rows<Swatch>& front,
                         const Rows<Swatch>& back);
/// One camera's pieces, measured as if it were the only one, and not classified.
FrameFinds find_on_side(const Recipe& recipe, Size frame, Side side, const Rows<Swatch>& swatches);

/// Finds pieces against a taught background, parts those that touch, and measures and classifies them.
class TaughtFinder final : public PieceFinder {
public:
    /// The recipe outlives it.
    TaughtFinder(const Recipe& recipe, Size strip);
    /// For a whole frame. Pieces are found on `side`, and measured on `other` too unless that is null.
    TaughtFinder(const Recipe& recipe, Size frame, Side side, const Rows<Swatch>* own,
                 const Rows<Swatch>* other, GreyStones grey_stones);

    /// The first `rows` of each.
    void add(const Rows<Swatch>& own, const Rows<Swatch>& other, int rows);
    void close();
    /// Not classified yet.
    [[nodiscard]] std::vector<Found> take_found(std::int64_t origin);

    void add(Each<Side, Cells>& waiting) override;
    void close(Each<Side, Cells>& waiting) override;
    std::vector<Piece> take(std::int64_t origin) override;
    [[nodiscard]] std::int64_t depends_from() const override;
    bool take_overlong() override { return labeller_.take_overlong(); }
    Lighting take_lighting() override;

private:
    using Blobs = Labeller<BlobRuns>;

    void add_row(std::span<const Swatch> row);
    void note_ended(Blobs::Blob& blob);
    void note_grey_stones(std::vector<Region> stones);
    [[nodiscard]] std::int64_t open_from() const;
    [[nodiscard]] std::optional<Parts> parts_by_material(const Region& region) const;
    void note_one_material(Region region);
    void note_piece(Region region);

    const Recipe& recipe_;
    const TaughtModel& model_;
    const Side side_;
    const int columns_;
    const CellShift back_shift_;
    LitRows own_;
    std::optional<LitRows> back_;
    SolidRows solid_;
    /// Only in a stream.
    std::optional<EndlessBand> band_;
    std::int64_t rows_weighed_ = 0;
    Blobs labeller_;
    LoneShadows lone_shadows_;
    SurfaceGauge gauge_;
    std::vector<Found> ended_;
};

std::vector<Piece> pieces_of(std::span<const Found> found);

/// Whether any of them is whole, and far too large for dust.
bool shows_a_stone(const Recipe& recipe, std::span<const Found> found);

}  // namespace oresight
