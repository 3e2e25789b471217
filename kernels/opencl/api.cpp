#include "kernels/opencl/api.hpp"

#include <fmt/core.h>

namespace oresight::opencl {
namespace {

std::string_view meaning(cl_int code) {
    switch (code) {
        case CL_DEVICE_NOT_AVAILABLE: return ": the device is not available";
        case CL_MEM_OBJECT_ALLOCATION_FAILURE: return ": the device is out of memory";
        case CL_OUT_OF_RESOURCES: return ": the device failed or is out of resources";
        case CL_OUT_OF_HOST_MEMORY: return ": the driver is out of memory";
        case CL_INVALID_BUFFER_SIZE: return ": the buffer is too large for the device";
        default: return "";
    }
}

}  // namespace

std::string describe(const cl::Error& error) {
    return fmt::format("{} gave OpenCL error {}{}", error.what(), error.err(), meaning(error.err()));
}

}  // namespace oresight::opencl
