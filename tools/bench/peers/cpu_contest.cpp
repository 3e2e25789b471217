#include <sys/socket.h>

#include <numeric>
#include <opencv2/imgcodecs.hpp>

#include <opencv2/imgproc.hpp>
#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/parallel.hpp"
#include "service/explain/cell_pictures.hpp"
#include "service/net/listener.hpp"
#include "service/pieces/frame_pieces.hpp"
#include "tools/bench/opencv_peer.hpp"
#include "tools/bench/peers/peers.hpp"
#include "tools/cli/frame_sender.hpp"

namespace oresight::bench {
namespace {

/// Each core takes whole pairs.
double ms_on_all_cores(const Workload& workload,
                       const std::function<void(std::size_t core, std::size_t number)>& run_pair) {
    return time_in_turn(workload, duration,
                        [&](std::size_t number) {
                            if (number == 0) for_each_in_parallel(workload.size(), run_pair);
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

/// Only the labels and boxes, from solid cells that are ready.
double ms_for_opencvs_labelling(const Workload& workload) {
    const auto cpu = make_cpu_backend(1);
    const SharedModel& model = workload.recipe()->model;
    std::vector<cv::Mat1b> solid;
    for (std::size_t number = 0; number < workload.size(); ++number) {
        const ImageView frame = workload[number].view(Side::front);
        solid.push_back(picture_of(cpu->make_inspector()->inspect({model, Side::front, frame}).cells.solid,
                                   divide_up(frame.size.width, model->sampling.step)));
    }
    cv::Mat labels;
    cv::Mat boxes;
    cv::Mat centres;
    return time_in_turn(workload, duration,
                        [&](std::size_t number) {
                            cv::connectedComponentsWithStats(solid[number], labels, boxes, centres, 4);
                        })
        .ms_per_pair;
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
                            for (const Side side : workload.sides()) {
                                tools::send_frame(sender, number, side, workload[number].frames[side], false);
                            }
                        })
        .ms_per_pair;
}

}  // namespace

const BackendKind contest_backend = BackendKind::cpu;

void run_contest(const Setting& setting, const Path& root) {
    const Workload& workload = setting.workload;
    const SharedModel& model = workload.recipe()->model;
    const Size size = workload[0].frames[Side::front].size;

    const double halide = time_peer(workload, duration, make_halide_peer(*model, size)).ms_per_pair;
    const double from_memory = time_from_memory(setting).ms_per_pair;
    print_ratio("memory", from_memory, "Halide", halide);
    if (workload.recipe()->pieces) {
        print_ratio("memory", from_memory, "Halide, and OpenCV's labelling",
                    halide + ms_for_opencvs_labelling(workload));
    }
    print_ratio("memory", from_memory, "OpenCV",
                time_peer(workload, duration, make_opencv_peer(model)).ms_per_pair);
    print_ratio("memory", from_memory, "reading every byte", ms_to_read_every_byte(workload));
    print_ratio("files", time_from_files(setting).ms_per_pair, "imread and Halide",
                ms_for_imread_and_halide(workload, root, size));
    print_ratio("tcp", time_tcp(setting).ms_per_pair, "a sink that only reads",
                ms_for_a_bare_tcp_sink(workload));
    avoid_avx512();
    print_ratio("memory, no AVX-512", time_from_memory(setting).ms_per_pair, "Halide, as above", halide);
}

}  // namespace oresight::bench
