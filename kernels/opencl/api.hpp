#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>

#include "kernels/backend.hpp"

namespace oresight::opencl {

std::string describe(const cl::Error& error);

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
