#pragma once

#include <span>
#include <vector>

#include "service/codec/decode.hpp"
#include "service/domain/result.hpp"

namespace oresight {

/// A lit cell that pieces seldom cover, with the colour that it had in teaching.
struct LightProbe {
    int column = 0;
    int row = 0;
    Colour colour;
};

/// What one camera's light is measured on. It has no probes where nothing is lit.
struct LightReference {
    /// The probes' places are on this grid, and are stretched to any other.
    Size grid;
    std::vector<LightProbe> probes;

    [[nodiscard]] int column_of(const LightProbe& probe, int columns) const {
        return (2 * probe.column + 1) * columns / (2 * grid.width);
    }
    [[nodiscard]] int row_of(const LightProbe& probe, int rows) const {
        return (2 * probe.row + 1) * rows / (2 * grid.height);
    }
};

/// Such a colour may be brighter than it shows.
inline bool is_clipped(Colour colour) {
    return std::max({colour.blue, colour.green, colour.red}) >= 254;
}

/// What brings colours back to the light of teaching.
struct Correction {
    static constexpr std::uint16_t unchanged = 4096;

    /// For blue, green and red.
    std::array<std::uint16_t, 3> gains{unchanged, unchanged, unchanged};
    Lighting lighting = Lighting::corrected;

    void apply(std::span<const Swatch> seen, Swatch* corrected) const;
};

/// Finds the change of light on which most probes agree, so that those which a piece covers do not count.
class LightMeter {
public:
    void add(Colour seen, Colour taught) { count(seen, taught, 1); }
    void remove(Colour seen, Colour taught) { count(seen, taught, -1); }
    [[nodiscard]] Correction correction() const;

private:
    /// Of a ratio's logarithm, with no change in the middle.
    using Histogram = std::array<int, 256>;
    /// Of green, and of blue and red against it.
    using Histograms = std::array<Histogram, 3>;

    void count(Colour seen, Colour taught, int change);

    Histograms sound_{};
    int sound_count_ = 0;
    /// With the probes that have a channel at its top too.
    Histograms all_{};
    int count_ = 0;
};

Correction correction_for(const Rows<Swatch>& frame, const LightReference& reference);

/// Empty where the frame has no whole cell.
std::vector<Colour> seen_at_probes(const ImageView& frame, const LightReference& reference, int step);

struct Relit {
    Picture picture;
    Lighting lighting = Lighting::corrected;
};

/// For a cube, which needs each pixel corrected. A cube is taught to bear a little change, and for that much
/// the picture is handed back as it is.
Relit relit(const Picture& picture, const LightReference& reference, int step, const Allocate& allocate);

}  // namespace oresight
