#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace oresight {

/// The numbers by which a classifier judges a piece: those of its outline, and of its surface in each camera.
inline constexpr std::size_t outline_traits = 10;
inline constexpr std::size_t surface_traits = 45;
using Traits = std::array<float, outline_traits + 2 * surface_traits>;

constexpr std::size_t trait_count(int cameras) {
    return outline_traits + static_cast<std::size_t>(cameras) * surface_traits;
}

/// Where the surface of a camera goes, of which the front is number 0.
inline std::span<float, surface_traits> surface_in(Traits& traits, int camera) {
    return std::span(traits).subspan(trait_count(camera)).first<surface_traits>();
}

struct TraitInfo {
    std::string name;
    /// A difference below this means nothing, however alike the taught pieces were.
    float grain = 0;
    /// Whether a value that no taught piece came near makes a piece unknown.
    bool shows_strangers = true;
};

/// In the order of `Traits`. With two cameras, the names say which.
std::vector<TraitInfo> describe_traits(int cameras);

}  // namespace oresight
