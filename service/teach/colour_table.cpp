#include "service/teach/colour_table.hpp"

#include <algorithm>
#include <array>

namespace oresight::teach {
namespace {

constexpr std::array<Bin, 3> axis_strides{1, bins_a_side, bins_a_side* bins_a_side};

/// Where a bin's centre lies under `gain` times the light.
Bin relit(Bin bin, float gain) {
    Bin moved = 0;
    for (const Bin stride : axis_strides) {
        const float centre = static_cast<float>(bin / stride % bins_a_side) + 0.5F;
        moved += stride * std::min<Bin>(static_cast<Bin>(centre * gain), bins_a_side - 1);
    }
    return moved;
}

/// Each bin becomes the mean of itself and its two neighbours along each axis.
std::vector<float> blurred(std::vector<float> weights) {
    std::vector<float> next(bin_count);
    for (const Bin stride : axis_strides) {
        for (Bin bin = 0; bin < bin_count; ++bin) {
            const Bin place = bin / stride % bins_a_side;
            next[bin] = (weights[bin] + (place > 0 ? weights[bin - stride] : 0) +
                         (place + 1 < bins_a_side ? weights[bin + stride] : 0)) /
                        3;
        }
        weights.swap(next);
    }
    return weights;
}

}  // namespace

double Histogram::count_in(const BinSet& bins, float gain) const {
    double total = 0;
    for (const auto& [bin, count] : counts) total += bins[relit(bin, gain)] ? count : 0;
    return total;
}

void ColourTable::add(const Histogram& histogram, double factor) {
    for (const auto& [bin, count] : histogram.counts) weights_[bin] += static_cast<float>(count * factor);
}

Histogram ColourTable::histogram() const {
    Histogram sparse;
    for (Bin bin = 0; bin < bin_count; ++bin) {
        if (weights_[bin] > 0) sparse.counts.emplace_back(bin, weights_[bin]);
    }
    return sparse;
}

ColourTable ColourTable::generalised() const {
    constexpr std::array gains{0.92F, 0.94F, 0.96F, 0.98F, 1.0F, 1.02F, 1.04F, 1.06F, 1.08F};
    constexpr float halo = 0.03F;
    ColourTable wider;
    for (const auto& [bin, weight] : histogram().counts) {
        for (const float gain : gains) {
            wider.weights_[relit(bin, gain)] += weight / gains.size();
        }
    }
    std::ranges::transform(wider.weights_, blurred(wider.weights_), wider.weights_.begin(),
                           [](float seen, float near) { return seen + halo * near; });
    return wider;
}

BinSet ColourTable::telling_bins(const ColourTable& other, const ColourTable& background, float ratio) const {
    BinSet bins(bin_count);
    for (Bin bin = 0; bin < bin_count; ++bin) {
        bins[bin] = weights_[bin] > ratio * other.weights_[bin] + 10 * background.weights_[bin];
    }
    return bins;
}

ColourCube cube_of(const BinSet& bins) {
    ColourCube cube;
    for (std::uint32_t first = 0; first < ColourCube::all_colours; first += bin_levels) {
        if (!bins[bin_of(Colour::unpack(first))]) continue;
        for (std::uint32_t packed = first; packed < first + bin_levels; ++packed) {
            cube.insert(Colour::unpack(packed));
        }
    }
    return cube;
}

}  // namespace oresight::teach
