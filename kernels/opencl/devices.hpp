#pragma once

#include <memory>
#include <string>
#include <vector>

namespace cl {
class Device;
}

namespace oresight::opencl {

/// The kinds of device for which the kernels have a tuning of their own.
enum class TunedFor {
    processor,
    gpu_on_host_memory,  ///< reads frames where they are, over a bus
    gpu,                 ///< reads copies in its own memory
    nvidia,              ///< the same, in larger groups
};

/// In order of preference.
enum class DeviceKind { gpu, accelerator, cpu };

struct Device {
    std::shared_ptr<const cl::Device> handle;
    DeviceKind kind = DeviceKind::cpu;
    bool is_integrated = false;
    std::string name;
    std::string platform;
    std::string driver;
    std::size_t memory_bytes = 0;
};

/// The devices of every platform, the most promising first.
std::vector<Device> find_devices();

/// What probably keeps OpenCL from offering a GPU on this machine.
std::string why_no_gpu();

}  // namespace oresight::opencl
