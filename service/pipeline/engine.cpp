#include "service/pipeline/engine.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/log.hpp"
#include "service/base/ticker.hpp"

namespace oresight {
namespace {

/// At the end, a driver gets this long to free what it has.
constexpr Milliseconds time_to_release(200);

/// Releasing a driver's objects can hang like any other call, so nobody waits for it.
void release_elsewhere(std::shared_ptr<void> objects) {
    std::thread([objects = std::move(objects)]() mutable { objects.reset(); }).detach();
}

}  // namespace

struct Engine::Worker::DeviceShare {
    Inspector& inspector() {
        if (!made) made = backend->make_inspector();
        return *made;
    }

    std::shared_ptr<Backend> backend;
    std::unique_ptr<Inspector> made;
};

Engine::Worker::Worker(Engine& engine) : engine_(engine), cpu_(engine.cpu_->make_inspector()) {
    follow_engine();
}

Engine::Worker::~Worker() {
    if (!guard_) return;
    guard_->post([released = std::move(share_)] {});
    guard_->wait_until_idle(time_to_release, lost_.get_token());
}

void Engine::Worker::follow_engine() {
    std::unique_lock lock(engine_.mutex_);
    const std::shared_ptr<Backend> device = engine_.device_;
    const std::stop_token lost = engine_.device_lost_.get_token();
    lock.unlock();
    if (std::exchange(engine_lost_, lost) != lost) {
        forwarding_.emplace(lost, [own = lost_ = std::stop_source()]() mutable { own.request_stop(); });
    }
    if (device == (share_ ? share_->backend : nullptr)) return;
    if (guard_) guard_->post([released = std::move(share_)] {});
    guard_.reset();
    if (!device) return;
    share_ = std::make_shared<DeviceShare>(DeviceShare{device});
    guard_.emplace().post([share = share_] {
        try {
            share->inspector();
        } catch (const DeviceError&) {
            return;  // the first frame tries again, and reports it
        }
    });
}

Engine::Measured Engine::Worker::inspect(const Inspection& inspection, const Owner& pixels) {
    follow_engine();
    if (guard_) {
        try {
            return {guard_->call([share = share_, inspection,
                                  pixels] { return inspect_whole(share->inspector(), inspection); },
                                 engine_.patience_for(inspection.frame.bytes().size()), lost_.get_token()),
                    BackendKind::opencl};
        } catch (const DeviceError& error) {
            engine_.lose(share_->backend, error);
        }
    }
    return {inspect_whole(*cpu_, inspection), BackendKind::cpu};
}

Engine::Engine(BackendSettings settings, Alarms& alarms)
    : settings_(std::move(settings)),
      lost_alarm_(alarms, "device_lost"),
      cpu_(make_cpu_backend()),
      device_(choose_device(settings_)) {
    if (device_) recovery_ = std::jthread([this](const std::stop_token& stop) { recover(stop); });
}

Engine::~Engine() {
    recovery_ = {};
    if (!device_) return;
    GuardThread guard;
    guard.post([released = std::move(device_)] {});
    guard.wait_until_idle(time_to_release);
}

std::shared_ptr<Backend> Engine::device() const {
    const std::scoped_lock lock(mutex_);
    return device_;
}

std::string Engine::backend_name() const {
    const auto current = device();
    return std::string((current ? current : cpu_)->name());
}

std::string Engine::device_name() const {
    const auto current = device();
    return (current ? current : cpu_)->device();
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
            [current, model] { return current->preload(model), true; },
            model->prefilter || model->lists_cells ? start_patience : 5 * settings_.device_timeout);
    } catch (const DeviceError& error) {
        lose(current, error);
    }
}

HostMemory Engine::allocate(std::size_t bytes) {
    if (const auto current = device()) {
        try {
            HostMemory memory = GuardThread().call([current, bytes] { return current->allocate(bytes); },
                                                   patience_for(bytes));
            std::uint8_t* start = memory.get();
            return {start, [memory = std::move(memory)](std::uint8_t*) mutable {
                        release_elsewhere(std::move(memory));
                    }};
        } catch (const DeviceError& error) {
            lose(current, error);
        }
    }
    return cpu_->allocate(bytes);
}

void Engine::lose(const std::shared_ptr<Backend>& device, const DeviceError& error) {
    const std::scoped_lock lock(mutex_);
    if (device_ != device) return;
    lost_alarm_.raise(fmt::format("{} failed, so the CPU inspects until it works again: {}", device->device(),
                                  error.what()));
    release_elsewhere(std::move(device_));
    std::exchange(device_lost_, {}).request_stop();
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
                    return device;
                },
                longest_pause, stop);
            lock.lock();
            // It is not ready for a recipe that has come meanwhile.
            if (!std::ranges::includes(models, models_, std::owner_less<>())) {
                release_elsewhere(std::move(reopened));
                continue;
            }
            device_ = std::move(reopened);
            ++generation_;
            lost_alarm_.clear();
        } catch (const std::exception& error) {
            if (!stop.stop_requested()) log::warning("the device is still lost: {}", error.what());
        }
    }
}

}  // namespace oresight
