#include "service/pipeline/lane.hpp"
#include "tools/bench/cases.hpp"

namespace oresight::bench {
namespace {

Frame frame_in_memory(const Workload& workload, std::size_t number, Side side) {
    return {.id = std::to_string(number),
            .side = side,
            .fetch = [&payload = workload[number].frames[side]](const Allocate&) { return payload; }};
}

Figures time_lane(const Setting& setting,
                  const std::function<Frame(std::size_t number, Side side)>& frame_of) {
    PipelineTimer timer(setting.workload);
    Lane lane({}, setting.workload.recipe(), setting.engine, setting.supervision,
              [&](const Pair& pair) { timer.note_result(pair.result()); });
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
    Lane lane({}, workload.recipe(), setting.engine, setting.supervision,
              [&](const Pair& pair) { results.push(pair.result()); });
    return time_in_turn(workload, setting.duration, [&](std::size_t number) {
        for (const Side side : workload.sides()) lane.submit(frame_in_memory(workload, number, side));
        workload.verify(number, results.pop().value());
    });
}

Figures time_peer(const Workload& workload, Seconds duration,
                  const std::function<Measurement(Side, const ImageView&)>& measure) {
    return time_in_turn(workload, duration, [&](std::size_t number) {
        Each<Side, Measurement> measured{};
        for (const Side side : workload.sides()) measured[side] = measure(side, workload[number].view(side));
        workload.verify(number,
                        {.outcome = workload.recipe()->judge(measured[Side::front], measured[Side::back])});
    });
}

}  // namespace oresight::bench
