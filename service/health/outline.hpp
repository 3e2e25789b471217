#pragma once

#include "service/health/probes.hpp"

namespace oresight::health {

/// Where a frame meets the presence rule, on a grid of 32 by 32 probes: a word a row, and a bit a column.
using Outline = std::array<std::uint32_t, 32>;

Outline outline_of(const PresenceView& view);

/// What two views of one stone have in common, in probes.
enum class Trait { size, x, y, width, height };

}  // namespace oresight::health

template <>
inline constexpr auto oresight::names_of<oresight::health::Trait> =
    spelled("size", "x", "y", "width", "height");

namespace oresight::health {

/// Where there is no stone, only the size is known.
using Traits = Each<Trait, std::optional<double>>;

Traits traits_of(const Outline& outline);

}  // namespace oresight::health
