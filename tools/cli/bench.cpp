#include <algorithm>
#include <cmath>
#include <fstream>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/json.hpp"
#include "service/base/log.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "tools/bench/cases.hpp"
#include "tools/bench/opencv_peer.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct BenchJob {
    Path recording;
    Path recipe;
    BackendSettings backend;
    Format format = Format::jsonl;
    std::vector<std::string> cases;
    double seconds = 1;
    bool avoids_avx512 = false;
};

using bench::Figures;
using bench::Setting;

struct Case {
    std::string_view name;
    Figures (*run)(const Setting&);
};

Figures time_opencv(const Setting& setting) {
    return time_peer(setting.workload, setting.duration,
                     bench::make_opencv_peer(setting.workload.recipe()->model));
}

template <FilterKind Kind, int Taps>
Figures time_filter(const Setting& setting) {
    return time_stage(setting, Filter{Kind, Taps});
}

constexpr std::array cases{
    Case{"memory", bench::time_from_memory},
    Case{"health", bench::time_with_monitor},
    Case{"single", bench::time_one_at_a_time},
    Case{"files", bench::time_from_files},
    Case{"watch", bench::time_watched_folder},
    Case{"tcp", bench::time_tcp},
    Case{"shared", bench::time_shared_memory},
    Case{"device", bench::time_on_device},
    Case{"opencv", time_opencv},
    Case{"box3", time_filter<FilterKind::box, 3>},
    Case{"box5", time_filter<FilterKind::box, 5>},
    Case{"gaussian3", time_filter<FilterKind::gaussian, 3>},
    Case{"gaussian5", time_filter<FilterKind::gaussian, 5>},
    Case{"sobel3", time_filter<FilterKind::sobel, 3>},
    Case{"sobel5", time_filter<FilterKind::sobel, 5>},
    Case{"resize", [](const Setting& setting) { return time_stage(setting, Resize()); }},
    Case{"edges", [](const Setting& setting) { return time_stage(setting, Edges()); }},
};

/// The peak of resident memory since the last call.
double take_peak_megabytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") continue;
    double kilobytes = 0;
    status >> kilobytes;
    std::ofstream("/proc/self/clear_refs") << '5';
    return std::round(kilobytes / 1024);
}

double rounded(double milliseconds) {
    return std::round(milliseconds * 1e4) / 1e4;
}

Json to_json(std::string_view name, const Figures& figures) {
    return {{"case", name},
            {"ms_per_pair", rounded(figures.ms_per_pair)},
            {"pairs_per_s", std::round(10'000 / figures.ms_per_pair) / 10},
            {"p50_ms", rounded(figures.latency_percentile(50))},
            {"p99_ms", rounded(figures.latency_percentile(99))},
            {"p999_ms", rounded(figures.latency_percentile(99.9))},
            {"cpu_ms_per_pair", rounded(figures.cpu_ms_per_pair)},
            {"peak_mb", take_peak_megabytes()},
            {"pairs", figures.pairs}};
}

void print_row(const Json& line, bool with_header) {
    std::string header;
    std::string row;
    for (const auto& [key, value] : line.items()) {
        const std::size_t width = std::max<std::size_t>(key.size(), 9) + 2;
        header += fmt::format("{:>{}}", key, width);
        row += fmt::format(
            "{:>{}}",
            value.is_string() ? value.get<std::string>() : fmt::format("{:.5g}", value.get<double>()), width);
    }
    print_line(with_header ? header + '\n' + row : row);
}

std::vector<std::string> case_names() {
    std::vector<std::string> names(cases.size());
    std::ranges::transform(cases, names.begin(), &Case::name);
    return names;
}

Exit run_bench(const BenchJob& job) {
    if (job.avoids_avx512) avoid_avx512();
    const auto recipe = std::make_shared<Recipe>(read_recipe(job.recipe).recipe);
    const Recording recording = open_recording(job.recording, *recipe);
    Alarms alarms;
    Engine engine(job.backend, alarms);
    const bench::Workload workload(recording, recipe,
                                   [&](std::size_t bytes) { return engine.allocate(bytes); });
    const Setting setting{workload, engine, alarms, job.backend, Seconds(job.seconds)};
    log::info("{} pairs in rotation, on {} ({})", workload.size(), engine.backend_name(),
              engine.device_name());
    if (workload.faults() > 0) log::warning("{} pairs are faults, and are left out", workload.faults());
    log::show_only_trouble();

    std::map<std::string_view, double> ms_per_pair;
    for (const Case& next : cases) {
        if (!job.cases.empty() && std::ranges::count(job.cases, next.name) == 0) continue;
        if (next.name == "device" && engine.backend_name() != "opencl") continue;
        take_peak_megabytes();
        const Figures figures = next.run(setting);
        Json line = to_json(next.name, figures);
        const bool is_peer = next.name == "opencv";
        if (job.format == Format::table) {
            print_row(line, ms_per_pair.empty());
        } else {
            line["backend"] = is_peer ? "opencv" : engine.backend_name();
            if (!is_peer) line["device"] = engine.device_name();
            print_line(to_line(line));
        }
        flush_output();
        ms_per_pair[next.name] = figures.ms_per_pair;
    }
    if (job.format == Format::table && ms_per_pair.contains("memory") && ms_per_pair.contains("opencv")) {
        print_line(fmt::format("\nFrom memory, oresight is {:.1f} times as fast as OpenCV.",
                               ms_per_pair["opencv"] / ms_per_pair["memory"]));
    }
    return workload.faults() > 0 ? Exit::some_faults : Exit::done;
}

}  // namespace

void add_bench_command(Command program) {
    Command command = program.subcommand("bench", "Time a recording through each interface");
    BenchJob& job = command.runs(run_bench);
    add_recording_argument(command, job.recording).required();
    add_recipe_option(command, job.recipe);
    add_backend_options(command, job.backend);
    add_format_option(command, job.format, {Format::table, Format::jsonl});
    command.list("--case", job.cases, "Only these cases").comma_separated().one_of(case_names());
    command.amount("--seconds", job.seconds, "How long each case runs");
    command.flag("--no-avx512", job.avoids_avx512,
                 "Time the kernels that a processor with only AVX2 would run");
}

}  // namespace oresight::tools
