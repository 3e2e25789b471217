// Times oresight beside its peers and beside the machine's limits, in one run, and prints the ratios.
#include <sys/socket.h>

#include <numeric>
#include <opencv2/imgcodecs.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/core/log.hpp"
#include "service/model/recipe_reader.hpp"
#include "service/model/recipe_writer.hpp"
#include "tools/bench/cases.hpp"
#include "tools/bench/opencv_peer.hpp"
#include "tools/bench/peers/peers.hpp"
#include "tools/frame_sender.hpp"

namespace oresight::bench {

std::vector<std::uint8_t> mask_bytes(const Model& model, Side side, Size size) {
    const auto& mask = model.mask(side);
    return mask ? picture_of(*mask, size).pixels : std::vector<std::uint8_t>(size.pixels(), 255);
}

namespace {

constexpr Seconds duration(2);

/// Each core takes whole pairs.
double ms_on_all_cores(const Workload& workload,
                       const std::function<void(std::size_t core, std::size_t number)>& run_pair) {
    return time_in_turn(workload, duration,
                        [&](std::size_t number) {
                            if (number != 0) return;
                            std::atomic<std::size_t> next = 0;
                            std::vector<std::future<void>> cores;
                            for (std::size_t core = 0; core < static_cast<std::size_t>(usable_cores());
                                 ++core) {
                                cores.push_back(std::async(std::launch::async, [&, core] {
                                    for (std::size_t taken = next++; taken < workload.size(); taken = next++)
                                        run_pair(core, taken);
                                }));
                            }
                            for (auto& core : cores) core.get();
                        })
        .ms_per_pair;
}

[[gnu::target_clones("avx512f", "avx2", "default")]] std::uint64_t sum_of_words(Bytes bytes) {
    const std::span words(reinterpret_cast<const std::uint64_t*>(bytes.data()), bytes.size() / 8);
    return std::accumulate(words.begin(), words.end(), std::uint64_t{0});
}

double ms_to_read_every_byte(const Workload& workload) {
    std::atomic<std::uint64_t> total = 0;
    return ms_on_all_cores(workload, [&](std::size_t, std::size_t number) {
        for (const Side side : workload.sides()) total += sum_of_words(workload[number].frames[side].bytes);
    });
}

double ms_for_imread_and_halide(const Workload& workload, const Path& root, Size size) {
    std::vector<Measure> peers;
    std::generate_n(std::back_inserter(peers), usable_cores(),
                    [&] { return make_halide_peer(*workload.recipe()->model, size, false); });
    return ms_on_all_cores(workload, [&](std::size_t core, std::size_t number) {
        for (const Side side : workload.sides()) {
            const cv::Mat pixels = cv::imread(
                root / workload.recording().frame(workload[number].index_in_recording, side).origin);
            peers[core](side, {pixels.data, static_cast<std::ptrdiff_t>(pixels.step[0]), size});
        }
    });
}

double ms_for_a_bare_tcp_sink(const Workload& workload) {
    std::jthread reader;
    const Listener listener({Address::parse("127.0.0.1:0")}, [&](FileDescriptor socket) {
        reader =
            std::jthread([socket = std::move(socket), bytes = workload[0].frames[Side::front].bytes.size()] {
                const HostMemory buffer = allocate_pages(bytes);
                while (recv(socket.get(), buffer.get(), bytes, MSG_WAITALL) > 0) continue;
            });
    });
    const Connection sender(listener.address());
    return time_in_turn(workload, duration,
                        [&](std::size_t number) {
                            for (const Side side : workload.sides())
                                tools::send_frame(sender, number, side, workload[number].frames[side], false);
                        })
        .ms_per_pair;
}

void compare(const Path& root, const Path& recipe_file) {
    const auto recipe = std::make_shared<Recipe>(read_recipe(recipe_file).recipe);
    const Recording recording(root, recipe->cameras);
    const Workload workload(recording, recipe, allocate_pages);
    const Size size = workload[0].frames[Side::front].size;
    Supervision supervision;
    const BackendSettings cpu_settings{BackendKind::cpu};
    const BackendSettings opencl_settings{BackendKind::opencl};
    Engine cpu(cpu_settings, supervision.alarms);
    Engine opencl(opencl_settings, supervision.alarms);
    const Setting on_cpu{workload, cpu, supervision, cpu_settings, recipe_file, duration};

    fmt::print("{}; OpenCL on {}\n{:<24}{:>8}   {:<26}{:>8}{:>8}\n", cpu.device_name(), opencl.device_name(),
               "oresight", "ms/pair", "peer", "ms/pair", "ratio");
    const auto print = [](std::string_view ours, double our_ms, std::string_view peer, double peer_ms) {
        fmt::print("{:<24}{:>8.3f}   {:<26}{:>8.3f}{:>8.2f}\n", ours, our_ms, peer, peer_ms,
                   peer_ms / our_ms);
    };
    const auto ms_of = [&](const Measure& peer) { return time_peer(workload, duration, peer).ms_per_pair; };

    const double from_memory = time_from_memory(on_cpu).ms_per_pair;
    const double halide = ms_of(make_halide_peer(*recipe->model, size));
    print("CPU, memory", from_memory, "Halide", halide);
    print("CPU, memory", from_memory, "OpenCV", ms_of(make_opencv_peer(recipe->model)));
    print("CPU, memory", from_memory, "reading every byte", ms_to_read_every_byte(workload));
    print("CPU, files", time_from_files(on_cpu).ms_per_pair, "imread and Halide",
          ms_for_imread_and_halide(workload, root, size));
    print("CPU, TCP", time_tcp(on_cpu).ms_per_pair, "a sink that only reads",
          ms_for_a_bare_tcp_sink(workload));
    const Workload pinned(recording, recipe, [&](std::size_t bytes) { return opencl.allocate(bytes); });
    print("OpenCL, memory",
          time_from_memory({pinned, opencl, supervision, opencl_settings, recipe_file, duration}).ms_per_pair,
          "plain OpenCL", ms_of(make_plain_opencl_peer(*recipe->model, size)));
    avoid_avx512();
    print("CPU, memory, AVX2", time_from_memory(on_cpu).ms_per_pair, "Halide, uncapped", halide);
}

}  // namespace
}  // namespace oresight::bench

int main(int argc, char** argv) try {
    if (argc != 3) throw oresight::Error("usage: oresight-peers RECORDING RECIPE");
    oresight::log::show_only_trouble();
    oresight::bench::compare(argv[1], argv[2]);
} catch (const std::exception& error) {
    oresight::log::error("{}", error.what());
    return 2;
}
