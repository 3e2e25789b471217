#pragma once

#include <vector>

#include "kernels/colour_cube.hpp"

namespace oresight::teach {

/// Colours are counted in bins of 4x4x4 levels.
inline constexpr int bin_levels = 4;
inline constexpr int bins_a_side = 256 / bin_levels;
inline constexpr std::size_t bin_count = std::size_t{bins_a_side} * bins_a_side * bins_a_side;

using Bin = std::uint32_t;
using BinSet = std::vector<bool>;

constexpr Bin bin_of(Colour colour) {
    return static_cast<Bin>((colour.red / bin_levels * bins_a_side + colour.green / bin_levels) *
                                bins_a_side +
                            colour.blue / bin_levels);
}

/// One piece's pixels, in the few bins that it uses.
struct Histogram {
    std::vector<std::pair<Bin, float>> counts;

    /// Under `gain` times the light.
    [[nodiscard]] double count_in(const BinSet& bins, float gain) const;
};

/// A weight for every bin.
class ColourTable {
public:
    void add(Colour colour, float weight) { weights_[bin_of(colour)] += weight; }
    void add(const Histogram& histogram, double factor);
    [[nodiscard]] Histogram histogram() const;

    /// As it would be under a little more or less light, with a faint halo on the colours nearby.
    [[nodiscard]] ColourTable generalised() const;

    /// The bins that weigh `ratio` times as much here as in `other`, and far more than in `background`.
    [[nodiscard]] BinSet telling_bins(const ColourTable& other, const ColourTable& background,
                                      float ratio) const;

private:
    std::vector<float> weights_ = std::vector<float>(bin_count);
};

ColourCube cube_of(const BinSet& bins);

}  // namespace oresight::teach
