#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "service/domain/alarms.hpp"
#include "service/domain/frame.hpp"
#include "service/pieces/frame_pieces.hpp"
#include "service/pipeline/backend_choice.hpp"
#include "service/pipeline/device_crew.hpp"

namespace oresight {

/// The process's back end. When a device fails or hangs, its work is redone on the CPU, with an alarm, and
/// the device is opened afresh later. Any thread may call it.
class Engine {
public:
    struct Measured {
        Inspected inspected;
        BackendKind backend = BackendKind::cpu;
    };

    /// One thread's share of the engine.
    class Worker {
    public:
        explicit Worker(Engine& engine) : engine_(engine), cpu_(engine.cpu_->make_inspector()) {}

        /// `pixels` keeps the frame alive for a device that answers too late.
        Measured inspect(const Inspection& inspection, const Owner& pixels);
        /// For so few pixels that a device would only delay them.
        [[nodiscard]] Inspector& cpu() { return *cpu_; }

    private:
        Engine& engine_;
        std::unique_ptr<Inspector> cpu_;
    };

    /// Throws `DeviceError` where the settings demand a device and none is usable.
    Engine(BackendSettings settings, Alarms& alarms);
    ~Engine();

    [[nodiscard]] std::string backend_name() const;
    [[nodiscard]] std::string device_name() const;

    void preload(const SharedModel& model);
    [[nodiscard]] HostMemory allocate(std::size_t bytes);
    /// Changes when memory from earlier calls to `allocate` is no longer the fastest kind.
    [[nodiscard]] int generation() const { return generation_; }

private:
    /// Null while the CPU does the work.
    [[nodiscard]] std::shared_ptr<DeviceCrew> device() const;
    [[nodiscard]] Milliseconds patience_for(std::size_t bytes) const;

    void lose(DeviceCrew& device, const DeviceError& error);
    void recover(const std::stop_token& stop);

    const BackendSettings settings_;
    const AlarmSwitch lost_alarm_;
    const std::shared_ptr<Backend> cpu_;
    mutable std::mutex mutex_;
    std::condition_variable_any lost_;
    std::shared_ptr<DeviceCrew> device_;
    std::set<std::weak_ptr<const Model>, std::owner_less<>> models_;
    std::atomic<int> generation_ = 0;
    std::jthread recovery_;
};

}  // namespace oresight
