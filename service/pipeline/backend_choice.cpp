#include "service/pipeline/backend_choice.hpp"

#include <cstdlib>

#include "service/base/files.hpp"
#include "service/base/guard_thread.hpp"
#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/pipeline/speed_trial.hpp"

namespace oresight {
namespace {

bool is_allowed(const opencl::Device& device, std::size_t number, const BackendSettings& settings) {
    if (const auto wanted = parse_number<std::size_t>(settings.device); wanted && *wanted < 100) {
        return wanted == number;
    }
    if (!settings.device.empty()) {
        return lower_case(device.name).find(lower_case(settings.device)) != std::string::npos;
    }
    // On a processor, the vector kernels are always faster than OpenCL.
    return settings.kind == BackendKind::opencl || device.kind != opencl::DeviceKind::cpu;
}

}  // namespace

Path cache_folder() {
    if (const char* folder = std::getenv("CACHE_DIRECTORY")) return folder;
    if (const char* folder = std::getenv("XDG_CACHE_HOME")) return Path(folder) / "oresight";
    if (const char* folder = std::getenv("HOME")) return Path(folder) / ".cache/oresight";
    return {};
}

opencl::Device opencl_device_for(const BackendSettings& settings) {
    const auto devices = GuardThread().call(&opencl::find_devices, start_patience);
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const bool is_of_its_kind =
            settings.kind != BackendKind::cpu || devices[index].kind == opencl::DeviceKind::cpu;
        if (is_of_its_kind && is_allowed(devices[index], index + 1, {BackendKind::opencl, settings.device})) {
            return devices[index];
        }
    }
    throw DeviceError(
        "OpenCL offers no such device; `oresight devices` lists them, and pocl-opencl-icd adds one for the "
        "processor");
}

std::shared_ptr<Backend> open_device(const opencl::Device& device, OpenClOptions options) {
    options.cache = cache_folder();
    return GuardThread().call([device, options] { return make_opencl_backend(device, options); },
                              start_patience);
}

std::shared_ptr<Backend> open_best_device(const BackendSettings& settings, const OpenClOptions& options) {
    const auto devices = GuardThread().call(&opencl::find_devices, start_patience);
    std::string reasons;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (!is_allowed(devices[index], index + 1, settings)) continue;
        try {
            auto backend = open_device(devices[index], options);
            if (!reasons.empty()) log::warning("{}", reasons);
            return backend;
        } catch (const DeviceError& error) {
            reasons += fmt::format("{}{} is unusable: {}", reasons.empty() ? "" : "; ", devices[index].name,
                                   error.what());
        }
    }
    if (!reasons.empty()) throw DeviceError(reasons);
    if (devices.empty()) throw DeviceError("OpenCL offers no device: " + opencl::why_no_gpu());
    if (settings.device.empty()) throw DeviceError("OpenCL offers no GPU");
    throw DeviceError(
        fmt::format("no OpenCL device matches '{}'; `oresight devices` lists them", settings.device));
}

std::shared_ptr<Backend> choose_device(const BackendSettings& settings) {
    if (settings.kind == BackendKind::cpu) return nullptr;
    if (settings.kind == BackendKind::opencl) return open_best_device(settings);
    try {
        auto device = open_best_device(settings);
        const SpeedTrial trial = GuardThread().call(
            [device, cache = cache_folder()] { return race_against_cpu(*device, cache); }, start_patience);
        const bool is_faster = trial.device_ms < trial.cpu_ms;
        log::info("running on {}, because a synthetic pair {} {:.2f} ms on the CPU and {:.2f} ms on {}",
                  is_faster ? "OpenCL" : "the CPU", trial.is_remembered ? "once took" : "takes", trial.cpu_ms,
                  trial.device_ms, device->device());
        return is_faster ? device : nullptr;
    } catch (const DeviceError& error) {
        log::info("running on the CPU, because {}", error.what());
        return nullptr;
    }
}

}  // namespace oresight
