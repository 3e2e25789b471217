#pragma once

#include <vector>

#include "service/taught/traits.hpp"

namespace oresight::teach {

/// The places of the pieces in each of up to `count` groups of like ones. Like groups follow each other, and
/// in each the least typical pieces come last. The same pieces always give the same groups.
std::vector<std::vector<std::size_t>> group_by_likeness(std::span<const Traits> pieces, int count);

}  // namespace oresight::teach
