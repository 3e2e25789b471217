#include "service/pipeline/engine.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/guard_thread.hpp"
#include "service/base/log.hpp"
#include "service/base/ticker.hpp"

namespace oresight {
namespace {

/// At the end, a driver gets this long to free what it has.
constexpr Milliseconds time_to_release(200);

std::shared_ptr<DeviceCrew> crew_for(std::shared_ptr<Backend> device) {
    // So many keep a bus busy, also while some of them copy a frame or sort its cells.
    constexpr int most_threads = 8;
    if (!device) return nullptr;
    return std::make_shared<DeviceCrew>(std::move(device), std::clamp(usable_cores(), 2, most_threads));
}

}  // namespace

Engine::Measured Engine::Worker::inspect(const Inspection& inspection, const Owner& pixels) {
    if (const auto device = engine_.device()) {
        try {
            return {
                {device->inspect(inspection, pixels, engine_.patience_for(inspection.frame.bytes().size()))},
                BackendKind::opencl};
        } catch (const DeviceError& error) {
            engine_.lose(*device, error);
        }
    }
    return {{cpu_->inspect(inspection)}, BackendKind::cpu};
}

Engine::Engine(BackendSettings settings, Alarms& alarms)
    : settings_(std::move(settings)),
      lost_alarm_(alarms, "device_lost"),
      cpu_(make_cpu_backend()),
      device_(crew_for(choose_device(settings_))) {
    if (device_) recovery_ = std::jthread([this](const std::stop_token& stop) { recover(stop); });
}

Engine::~Engine() {
    recovery_ = {};
    if (!device_) return;
    const auto released = device_->released();
    device_ = nullptr;
    released.wait_for(time_to_release);
}

std::shared_ptr<DeviceCrew> Engine::device() const {
    const std::scoped_lock lock(mutex_);
    return device_;
}

std::string Engine::backend_name() const {
    const auto current = device();
    return std::string((current ? current->backend() : cpu_)->name());
}

std::string Engine::device_name() const {
    const auto current = device();
    return (current ? current->backend() : cpu_)->device();
}

Milliseconds Engine::patience_for(std::size_t bytes) const {
    return settings_.device_timeout * (1 + bytes / (32 * megabyte));
}

void Engine::preload(const SharedModel& model) {
    std::unique_lock lock(mutex_);
    std::erase_if(models_, [](const auto& known) { return known.expired(); });
    const auto current = models_.insert(model).second ? device_ : nullptr;
    lock.unlock();
    try {
        if (!current) return;
        GuardThread().call(
            [current, model] { return current->backend()->preload(model), true; },
            model->prefilter || model->lists_cells ? start_patience : 5 * settings_.device_timeout);
    } catch (const DeviceError& error) {
        lose(*current, error);
    }
}

HostMemory Engine::allocate(std::size_t bytes) {
    if (const auto current = device()) {
        try {
            HostMemory memory = GuardThread().call(
                [current, bytes] { return current->backend()->allocate(bytes); }, patience_for(bytes));
            std::uint8_t* start = memory.get();
            return {start, [memory = std::move(memory)](std::uint8_t*) mutable {
                        release_elsewhere(std::move(memory));
                    }};
        } catch (const DeviceError& error) {
            lose(*current, error);
        }
    }
    return cpu_->allocate(bytes);
}

void Engine::lose(DeviceCrew& device, const DeviceError& error) {
    const std::scoped_lock lock(mutex_);
    if (device_.get() != &device) return;
    lost_alarm_.raise(fmt::format("{} failed, so the CPU inspects until it works again: {}",
                                  device.backend()->device(), error.what()));
    // Once one worker has given up on the device, no other waits for it.
    std::exchange(device_, nullptr)->dismiss();
    lost_.notify_all();
}

void Engine::recover(const std::stop_token& stop) {
    constexpr Milliseconds longest_pause = std::chrono::minutes(10);
    const Milliseconds shortest_pause = 2 * settings_.device_timeout;
    Milliseconds pause = shortest_pause;
    while (true) {
        const auto working_since = Clock::now();
        if (std::unique_lock lock(mutex_); !lost_.wait(lock, stop, [this] { return !device_; })) return;
        // A device that keeps failing delays a verdict each time, so it is tried ever more rarely.
        if (Clock::now() - working_since > longest_pause) pause = shortest_pause;
        if (!sleep_unless_stopped(stop, pause)) return;
        pause = std::min(2 * pause, longest_pause);
        try {
            std::unique_lock lock(mutex_);
            const std::vector models(models_.begin(), models_.end());
            lock.unlock();
            auto reopened = GuardThread().call(
                [settings = settings_, models] {
                    auto device = open_best_device(settings);
                    for (const auto& known : models) {
                        if (const SharedModel model = known.lock()) device->preload(model);
                    }
                    return crew_for(std::move(device));
                },
                longest_pause, stop);
            lock.lock();
            // It is not ready for a recipe that has come meanwhile.
            if (!std::ranges::includes(models, models_, std::owner_less<>())) continue;
            device_ = std::move(reopened);
            ++generation_;
            lost_alarm_.clear();
        } catch (const std::exception& error) {
            if (!stop.stop_requested()) log::warning("the device is still lost: {}", error.what());
        }
    }
}

}  // namespace oresight
