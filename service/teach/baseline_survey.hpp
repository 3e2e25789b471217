#pragma once

#include "service/recipe/baseline.hpp"
#include "service/teach/bucket.hpp"

namespace oresight::teach {

inline constexpr std::size_t pairs_in_a_baseline = 100;

/// What the cameras saw of these buckets, for a running lane to compare itself with.
Baseline survey_baseline(std::span<const Bucket* const> buckets, const Model& model);

}  // namespace oresight::teach
