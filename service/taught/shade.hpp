#pragma once

#include <array>

#include "kernels/swatch.hpp"

namespace oresight {

/// A swatch on scales where a step means about as much everywhere, and where a shadow changes only the
/// brightness.
using Shade = std::array<std::uint8_t, 4>;

/// The places in a `Shade`.
enum Aspect : std::size_t { brightness, blueness, redness, graininess };

class ShadeScales {
public:
    static const ShadeScales& get();

    [[nodiscard]] Shade of(Swatch swatch) const {
        const auto& tints = tints_[swatch.green];
        return {brightnesses_[swatch.green], tints[swatch.blue], tints[swatch.red], grains_[swatch.grain]};
    }

private:
    using Scale = std::array<std::uint8_t, 256>;

    ShadeScales();

    Scale brightnesses_{};
    Scale grains_{};
    /// For each green.
    std::array<Scale, 256> tints_{};
};

}  // namespace oresight
