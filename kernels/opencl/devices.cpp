#include "kernels/opencl/devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {
namespace {

DeviceKind kind_of(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::cpu;
    return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceKind::gpu : DeviceKind::accelerator;
}

void add_devices(const cl::Platform& platform, std::vector<Device>& found) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
        found.push_back({.handle = std::make_shared<cl::Device>(device),
                         .kind = kind_of(device),
                         .is_integrated = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0,
                         .name = device.getInfo<CL_DEVICE_NAME>(),
                         .platform = platform.getInfo<CL_PLATFORM_NAME>(),
                         .driver = device.getInfo<CL_DRIVER_VERSION>(),
                         .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()});
    }
}

bool exists(const char* path) {
    return access(path, F_OK) == 0;
}

}  // namespace

std::vector<Device> find_devices() {
    std::vector<cl::Platform> platforms;
    try {
        cl::Platform::get(&platforms);
    } catch (const cl::Error&) {
        return {};  // the loader's way to say that no driver is installed
    }
    std::vector<Device> found;
    for (const cl::Platform& platform : platforms) {
        try {
            add_devices(platform, found);
        } catch (const cl::Error&) {
            continue;  // one broken driver must not hide the others
        }
    }
    std::ranges::stable_sort(
        found, {}, [](const Device& device) { return std::tuple(device.kind, device.is_integrated); });
    return found;
}

std::string why_no_gpu() {
    if (exists("/dev/nvidiactl") && !exists("/dev/nvidia-uvm")) {
        return "/dev/nvidia-uvm is missing; run nvidia-modprobe -u -c 0 as root";
    }
    if (exists("/dev/dri/renderD128") && access("/dev/dri/renderD128", R_OK | W_OK) != 0) {
        return "this user cannot open /dev/dri/renderD128; add it to the render group";
    }
    return "likely causes are no OpenCL driver listed in /etc/OpenCL/vendors (pocl-opencl-icd needs no GPU), "
           "a user outside the render group, no /dev/nvidia-uvm, or no cache folder that the driver can "
           "write";
}

}  // namespace oresight::opencl
