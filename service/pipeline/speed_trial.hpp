#pragma once

#include "kernels/backend.hpp"
#include "service/base/files.hpp"

namespace oresight {

/// Milliseconds from a synthetic full-size pair in host memory to its numbers.
struct SpeedTrial {
    double cpu_ms = 0;
    double device_ms = 0;
    bool is_remembered = false;
};

/// Takes a fraction of a second, and only once for this device and processor where `cache` can be written.
SpeedTrial race_against_cpu(Backend& device, const Path& cache);

}  // namespace oresight
