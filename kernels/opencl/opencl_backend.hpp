#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>

#include "kernels/backend.hpp"
#include "kernels/opencl/devices.hpp"

namespace oresight {

struct OpenClOptions {
    std::filesystem::path cache;  ///< for compiled programs; empty for none
    bool always_copy = false;     ///< never lets a kernel read a frame in host memory
    /// Is told what each inspection's kernel took by the device's own clock, on the inspecting thread.
    std::function<void(std::chrono::nanoseconds)> note_kernel_time;
    /// Tunes the kernels for this kind of device, whatever the real one is, so that tests reach every tuning.
    std::optional<opencl::TunedFor> tuned_for;
    /// For tests that check the kernels themselves, on a simulator that is too slow for the self-test.
    bool skips_self_test = false;
};

/// One context on the device, which has passed the self-test. Otherwise `DeviceError` says why it is
/// unusable.
std::shared_ptr<Backend> make_opencl_backend(const opencl::Device& device, const OpenClOptions& options);

}  // namespace oresight
