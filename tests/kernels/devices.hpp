#pragma once

#include <gtest/gtest.h>

#include "kernels/opencl/opencl_backend.hpp"
#include "service/domain/names.hpp"

template <>
inline constexpr auto oresight::names_of<oresight::opencl::TunedFor> =
    spelled("processor", "gpu_on_host_memory", "gpu", "nvidia");

namespace oresight::test {

inline std::shared_ptr<Backend> best_opencl(const OpenClOptions& options = {}) {
    const auto devices = opencl::find_devices();
    if (devices.empty()) throw DeviceError("these tests need an OpenCL device: " + opencl::why_no_gpu());
    return make_opencl_backend(devices.front(), options);
}

/// Runs a test with each tuning, whatever the device is. CTest runs those named `...OnSmallFrames` under
/// Oclgrind too, which is slow, and reports races and stray accesses.
class TuningTest : public testing::TestWithParam<opencl::TunedFor> {
public:
    static auto every_tuning() { return testing::ValuesIn(all<opencl::TunedFor>); }
    static std::string name(const testing::TestParamInfo<ParamType>& test) {
        return std::string(name_of(test.param));
    }

protected:
    static std::shared_ptr<Backend> tuned_backend() {
        const bool copies = GetParam() == opencl::TunedFor::gpu || GetParam() == opencl::TunedFor::nvidia;
        return best_opencl({.always_copy = copies, .tuned_for = GetParam(), .skips_self_test = true});
    }
};

}  // namespace oresight::test
