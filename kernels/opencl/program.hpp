#pragma once

#include <filesystem>

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

/// The inspection kernel, built for the context's device. A cache that is missing, damaged or read-only
/// costs only time; an empty path means no cache.
cl::Program build_program(const cl::Context& context, const std::string& options,
                          const std::filesystem::path& cache);

}  // namespace oresight::opencl
