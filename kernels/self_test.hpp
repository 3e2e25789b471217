#pragma once

#include "kernels/backend.hpp"

namespace oresight {

/// Throws `DeviceError` unless the back end agrees with the CPU on frames that take every path of a kernel.
void self_test(Backend& backend);
void self_test(Backend& backend, const Filter& filter);

}  // namespace oresight
