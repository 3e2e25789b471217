#pragma once

#include "service/recipe/baseline.hpp"
#include "service/teach/bucket.hpp"

namespace oresight::teach {

/// What the cameras saw of these buckets, for a running lane to compare itself with.
Baseline survey_baseline(std::span<const Bucket* const> buckets, const Model& model);

}  // namespace oresight::teach
