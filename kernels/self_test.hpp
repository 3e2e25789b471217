#pragma once

#include "kernels/backend.hpp"

namespace oresight {

/// Throws `DeviceError` unless the back end agrees with the CPU on frames that take every path of a kernel.
/// With `classes`, it tests the kernel that lists cells of so many.
void self_test(Backend& backend, std::optional<int> classes = std::nullopt);
void self_test(Backend& backend, const Filter& filter);
void self_test_of_swatches(Backend& backend);

}  // namespace oresight
