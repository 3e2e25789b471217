#include "service/base/queue.hpp"
#include "service/pipeline/lane.hpp"
#include "tools/bench/cases.hpp"

namespace oresight::bench {
namespace {

Frame frame_in_memory(const Workload& workload, std::size_t number, Side side) {
    return {.id = std::to_string(number),
            .side = side,
            .fetch = [&payload = workload[number].frames[side]](const Allocate&) { return payload; }};
}

Figures time_lane(const Setting& setting, const std::function<Frame(std::size_t number, Side side)>& frame_of,
                  const LaneSettings& lane_settings = {}) {
    PipelineTimer timer(setting.workload);
    Lane lane(lane_settings, setting.workload.recipe(), setting.engine, setting.alarms,
              [&](const Pair&, const std::optional<Result>& result) { timer.note_result(result.value()); });
    return timer.run(setting.duration, full_window(), [&](std::size_t number) {
        const auto ready = Clock::now();
        for (const Side side : setting.workload.sides()) lane.submit(frame_of(number, side));
        return ready;
    });
}

}  // namespace

std::size_t full_window() {
    return static_cast<std::size_t>(usable_cores()) + 2;
}

Figures time_from_memory(const Setting& setting) {
    return time_lane(setting, [&](std::size_t number, Side side) {
        return frame_in_memory(setting.workload, number, side);
    });
}

Figures time_with_monitor(const Setting& setting) {
    health::Monitor monitor(health_settings(), {"bench"}, setting.workload.recipe(), setting.alarms,
                            Clock::now());
    return time_lane(
        setting,
        [&](std::size_t number, Side side) { return frame_in_memory(setting.workload, number, side); },
        {.monitor = &monitor});
}

Figures time_from_files(const Setting& setting) {
    return time_lane(setting, [&](std::size_t number, Side side) {
        Frame frame = setting.workload.recording().frame(setting.workload[number].index_in_recording, side);
        frame.id = std::to_string(number);
        return frame;
    });
}

Figures time_one_at_a_time(const Setting& setting) {
    const Workload& workload = setting.workload;
    Queue<Result> results;
    Lane lane({}, workload.recipe(), setting.engine, setting.alarms,
              [&](const Pair&, std::optional<Result> result) { results.push(std::move(result).value()); });
    return time_in_turn(workload, setting.duration, [&](std::size_t number) {
        for (const Side side : workload.sides()) lane.submit(frame_in_memory(workload, number, side));
        workload.verify(number, results.pop().value());
    });
}

Figures time_on_device(const Setting& setting) {
    const Workload& workload = setting.workload;
    // A driver that hangs while it opens keeps the options beyond this call.
    const auto kernel_time = std::make_shared<Seconds>();
    const auto add_time = [kernel_time](Seconds time) { *kernel_time += time; };
    const auto device =
        open_best_device(setting.backend, {.always_copy = true, .note_kernel_time = add_time});
    const auto inspector = device->make_inspector();
    return time_in_turn(
        workload, setting.duration,
        [&](std::size_t number) {
            const auto of = [&](Side side) {
                return Inspection{workload.recipe()->model, side, workload[number].view(side), Cores::idle};
            };
            const auto [front, back] = workload.sides().size() == 1
                                           ? std::array{inspector->inspect(of(Side::front)), KernelOutput()}
                                           : inspector->inspect_both(of(Side::front), of(Side::back));
            workload.verify(number, {.outcome = workload.recipe()->judge(front.totals, back.totals)});
        },
        [&] { return *kernel_time; });
}

Figures time_peer(const Workload& workload, Seconds duration, const Measure& measure) {
    return time_in_turn(workload, duration, [&](std::size_t number) {
        Each<Side, Measurement> measured{};
        for (const Side side : workload.sides()) measured[side] = measure(side, workload[number].view(side));
        workload.verify(number,
                        {.outcome = workload.recipe()->judge(measured[Side::front], measured[Side::back])});
    });
}

}  // namespace oresight::bench
