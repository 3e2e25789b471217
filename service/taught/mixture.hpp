#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace oresight {

/// A cluster of shades.
struct Cluster {
    float weight = 1;
    std::array<float, 4> centre{};
    std::array<float, 16> covariance{};
};

/// How the shades of one kind of thing are spread.
using Mixture = std::vector<Cluster>;

/// Whether it has a weight, and a width in every direction.
bool is_sound(const Cluster& cluster);

inline constexpr int costs_a_nat = 8;

/// How unlikely each point of a grid is, as the negative logarithm of its density. The last axis runs
/// fastest.
std::vector<std::uint8_t> costs_on_grid(const Mixture& mixture,
                                        const std::array<std::vector<float>, 4>& axes);

}  // namespace oresight
