#include <algorithm>
#include <ctime>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/stages.hpp"
#include "tools/bench/cases.hpp"

namespace oresight::bench {
namespace {

/// Edges take a frame's first third for a grey image of the frame's size.
Raster input_for(const Stage& stage, const ImageView& frame) {
    if (!std::holds_alternative<Edges>(stage)) return as_stored(frame);
    return {frame.top_row, static_cast<std::size_t>(frame.size.width), frame.size, 1};
}

void verify(const Stage& stage, const Raster& input, std::span<const std::uint8_t> output) {
    std::vector<std::uint8_t> right(output.size());
    cpu::run_stage(stage, input, right);
    const int tolerance = std::holds_alternative<Resize>(stage) ? 1 : 0;
    if (!std::ranges::equal(output, right, [&](int a, int b) { return std::abs(a - b) <= tolerance; })) {
        throw Error("a stage gave a wrong image while being timed");
    }
}

}  // namespace

Figures time_stage(const Setting& setting, Stage stage) {
    const Workload& workload = setting.workload;
    if (auto* resize = std::get_if<Resize>(&stage)) {
        resize->size = grid_size(workload[0].frames[Side::front].size, 2);
    }
    const auto backend =
        setting.engine.backend_name() == "opencl" ? open_best_device(setting.backend) : make_cpu_backend();
    const auto runner = backend->make_stage_runner();
    std::vector<std::uint8_t> colours;
    std::vector<std::uint8_t> output;
    const auto run_pair = [&](std::size_t number) {
        Seconds kernel_time{};
        for (const Side side : workload.sides()) {
            const Raster input = input_for(stage, cpu::in_colour(workload[number].view(side), colours));
            output.resize(output_of(stage, input).tight_bytes());
            kernel_time += runner->run(stage, input, output).kernel;
            if (number == 0) verify(stage, input, output);
        }
        return in_ms(kernel_time);
    };
    run_pair(0);

    // There are many stages, and each varies little.
    Figures figures;
    const std::clock_t cpu_before = std::clock();
    for (const auto end = Clock::now() + setting.duration / 4; figures.pairs == 0 || Clock::now() < end;) {
        figures.latencies_ms.push_back(run_pair(++figures.pairs));
    }
    figures.cpu_ms_per_pair = cpu_ms_since(cpu_before) / static_cast<double>(figures.pairs);
    std::ranges::sort(figures.latencies_ms);
    figures.ms_per_pair = figures.latency_percentile(50);
    return figures;
}

}  // namespace oresight::bench
