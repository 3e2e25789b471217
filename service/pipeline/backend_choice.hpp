#pragma once

#include <memory>
#include <string>

#include "kernels/opencl/opencl_backend.hpp"
#include "service/base/files.hpp"
#include "service/base/time.hpp"
#include "service/domain/names.hpp"

namespace oresight {

enum class BackendKind { automatic, cpu, opencl };
template <>
inline constexpr auto names_of<BackendKind> = spelled("auto", "cpu", "opencl");

/// The first use of a kernel on a machine compiles it.
inline constexpr std::chrono::seconds start_patience(60);

struct BackendSettings {
    BackendKind kind = BackendKind::automatic;
    /// Part of an OpenCL device's name, or its number in `oresight devices`.
    std::string device;
    /// How long a frame of ordinary size may take before the device counts as hung.
    Milliseconds device_timeout{1000};

    friend bool operator==(const BackendSettings&, const BackendSettings&) = default;
};

/// Throws `DeviceError` with the reason where the device is unusable, also where it hangs.
std::shared_ptr<Backend> open_device(const opencl::Device& device, OpenClOptions options = {});

/// The first usable device that the settings allow. Throws `DeviceError` with every device's reason.
std::shared_ptr<Backend> open_best_device(const BackendSettings& settings, const OpenClOptions& options = {});

/// For work that only OpenCL does. `cpu` then means an OpenCL device that is a processor. Throws
/// `DeviceError`.
opencl::Device opencl_device_for(const BackendSettings& settings);

/// For compiled programs. Empty where there is none.
Path cache_folder();

/// The device to inspect on, or null for the CPU. For `auto` it logs why.
std::shared_ptr<Backend> choose_device(const BackendSettings& settings);

}  // namespace oresight
