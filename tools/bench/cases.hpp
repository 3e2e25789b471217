#pragma once

#include "service/domain/alarms.hpp"
#include "service/health/ailment.hpp"
#include "service/pipeline/engine.hpp"
#include "tools/bench/timing.hpp"

namespace oresight::bench {

struct Setting {
    const Workload& workload;
    Engine& engine;
    Alarms& alarms;
    const BackendSettings& backend;
    Seconds duration;
};

/// A short recording comes round again and again, as a frozen camera's frames would.
inline health::Settings health_settings() {
    health::Settings settings;
    settings.ignored[health::Ailment::camera_frozen] = true;
    return settings;
}

/// How many pairs keep every worker busy.
std::size_t full_window();

// A lane in this process.
Figures time_from_memory(const Setting& setting);
Figures time_with_monitor(const Setting& setting);
Figures time_one_at_a_time(const Setting& setting);
Figures time_from_files(const Setting& setting);

/// The kernels alone, on frames that are already on the device, from OpenCL's profiling events.
Figures time_on_device(const Setting& setting);

/// An image stage's kernel alone, on each frame. A resize is to half the size.
Figures time_stage(const Setting& setting, Stage stage);

/// One side at a time, by any function.
Figures time_peer(const Workload& workload, Seconds duration, const Measure& measure);

// A whole daemon in this process, with its journal, from a sender to a TCP subscriber.
Figures time_watched_folder(const Setting& setting);
Figures time_tcp(const Setting& setting);
Figures time_shared_memory(const Setting& setting);

}  // namespace oresight::bench
