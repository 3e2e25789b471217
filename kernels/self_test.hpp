#pragma once

#include "kernels/backend.hpp"

namespace oresight {

/// Throws `DeviceError` unless the back end agrees with the CPU on frames that take every path of the kernels
/// that such a model needs.
void self_test(Backend& backend, const Model& like = {});

}  // namespace oresight
