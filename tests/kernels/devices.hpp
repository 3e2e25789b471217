#pragma once

#include "kernels/opencl/opencl_backend.hpp"
#include "service/domain/names.hpp"

namespace oresight::test {

inline std::shared_ptr<Backend> best_opencl(const OpenClOptions& options = {}) {
    const auto devices = opencl::find_devices();
    if (devices.empty()) throw DeviceError("these tests need an OpenCL device: " + opencl::why_no_gpu());
    return make_opencl_backend(devices.front(), options);
}

inline std::vector<OpenClOptions> every_tuning() {
    using enum opencl::TunedFor;
    return {{.tuned_for = processor},
            {.always_copy = true, .tuned_for = processor},
            {.tuned_for = gpu},
            {.always_copy = true, .tuned_for = gpu},
            {.always_copy = true, .tuned_for = nvidia}};
}

}  // namespace oresight::test
