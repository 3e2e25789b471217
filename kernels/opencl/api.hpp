#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>

#include "kernels/backend.hpp"

namespace oresight::opencl {

std::string describe(const cl::Error& error);

template <typename... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
}

/// By the device's own clock. The queue must keep such times.
inline std::chrono::nanoseconds duration_of(const cl::Event& event) {
    return std::chrono::nanoseconds(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                    event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

/// Runs `work`, and turns the bindings' errors into ours.
template <typename Work>
auto checked(Work work) {
    try {
        return work();
    } catch (const cl::Error& error) {
        throw DeviceError(describe(error));
    }
}

}  // namespace oresight::opencl
