#pragma once

#include "kernels/backend.hpp"
#include "kernels/host.hpp"

namespace oresight {

/// The vector kernels, on the best instruction set that this processor has.
std::shared_ptr<Backend> make_cpu_backend(int cores = usable_cores());

/// For the rest of the process, to time what a lesser processor would run.
void avoid_avx512();

}  // namespace oresight
