#include <algorithm>

#include "service/base/json.hpp"
#include "service/base/scratch_folder.hpp"
#include "service/codec/formats.hpp"
#include "service/daemon/daemon.hpp"
#include "service/recipe/recipe_writer.hpp"
#include "service/sources/socket/frame_header.hpp"
#include "tools/bench/cases.hpp"
#include "tools/cli/frame_sender.hpp"

namespace oresight::bench {
namespace {

/// A mosaic stays one.
std::string bmp_of(const Payload& raw) {
    return write_bmp(
        borrow(raw.bytes.data(), raw.size, pattern_of(raw.format) ? CV_8UC1 : CV_8UC3, raw.stride));
}

Result parse_result(const std::string& line) {
    const Json json = Json::parse(line);
    if (!json.contains("sum")) return {json.value("frame", "0"), Fault{FaultCode::internal, line}};
    return {json["frame"], Verdict{.span = json["span"],
                                   .area = json["area"],
                                   .sum_front = json["sum_front"],
                                   .sum_back = json["sum_back"]}};
}

/// A copy, which takes the plain names that the files get here.
Path saved_recipe(const Setting& setting, const Path& folder) {
    save_recipe(*setting.workload.recipe(), folder);
    return folder / "recipe.yaml";
}

/// A daemon with one lane, and a subscriber that reports to a timer.
class LiveRun {
public:
    LiveRun(const Setting& setting, const Path& folder, decltype(LaneConfig::source) source)
        : timer_(setting.workload),
          daemon_(Daemon::start({.backend = setting.backend,
                                 .state = folder / "state",
                                 .results = {any_port(), {}, 1},
                                 .lanes = {{.name = "bench",
                                            .recipe = saved_recipe(setting, folder),
                                            .source = std::move(source),
                                            .pair_timeout = std::chrono::minutes(1),
                                            .health = health_settings()}}})),
          subscriber_(Address::parse(daemon_->status().outlets.front().second)) {
        subscriber_.send(bytes_of("SUBSCRIBE 0\n"));
        reader_ = std::jthread([this] {
            while (const auto line = subscriber_.receive_line()) timer_.note_result(parse_result(*line));
        });
    }
    ~LiveRun() { shutdown(subscriber_.descriptor(), SHUT_RDWR); }
    LiveRun(const LiveRun&) = delete;
    LiveRun& operator=(const LiveRun&) = delete;

    static Address any_port() { return Address::parse("127.0.0.1:0"); }
    PipelineTimer& timer() { return timer_; }
    [[nodiscard]] std::string source() const { return daemon_->lane_status(0).source; }

private:
    PipelineTimer timer_;
    Daemon::Running daemon_;
    Connection subscriber_;
    std::jthread reader_;
};

}  // namespace

Figures time_watched_folder(const Setting& setting) {
    const Workload& workload = setting.workload;
    const ScratchFolder scratch;
    const auto original = [&](std::size_t number, Side side) {
        return scratch / fmt::format("{}-{}", name_of(side), number % workload.size());
    };
    for (std::size_t number = 0; number < workload.size(); ++number) {
        for (const Side side : workload.sides()) {
            write_file(original(number, side), bmp_of(workload[number].frames[side]));
        }
    }
    const Path root = scratch / "incoming";
    LiveRun live(setting, scratch.path(), WatchSettings{root});
    // Writing the files is the camera's cost, so each is a link, renamed into place as a camera would.
    const auto watched = [&](std::size_t number, Side side) {
        return root / name_of(side) / fmt::format("{}.bmp", number);
    };
    const std::size_t window = full_window();
    return live.timer().run(setting.duration, window, [&](std::size_t number) {
        for (const Side side : workload.sides()) {
            if (number >= 4 * window) remove(watched(number - 4 * window, side));
            create_hard_link(original(number, side), scratch / name_of(side));
            last_write_time(scratch / name_of(side), std::filesystem::file_time_type::clock::now());
        }
        const auto ready = Clock::now();
        for (const Side side : workload.sides()) rename(scratch / name_of(side), watched(number, side));
        return ready;
    });
}

Figures time_tcp(const Setting& setting) {
    const ScratchFolder scratch;
    LiveRun live(setting, scratch.path(), PortSettings{LiveRun::any_port(), {}, 1});
    const Connection sender(Address::parse(live.source()));
    return live.timer().run(setting.duration, full_window(), [&](std::size_t number) {
        const auto ready = Clock::now();
        for (const Side side : setting.workload.sides()) {
            tools::send_frame(sender, number, side, setting.workload[number].frames[side], false);
        }
        return ready;
    });
}

Figures time_shared_memory(const Setting& setting) {
    const Workload& workload = setting.workload;
    const ScratchFolder scratch;
    const Path socket_file = scratch / "frames.sock";
    LiveRun live(setting, scratch.path(), PortSettings{{.socket_file = socket_file}, {}, 1});

    std::size_t largest = 0;
    for (std::size_t number = 0; number < workload.size(); ++number) {
        largest = std::max(largest, workload[number].frames[Side::front].bytes.size());
    }
    const std::size_t sides = workload.sides().size();
    const std::size_t slots = std::min<std::size_t>(workload.size(), 128);
    client::SharedFrames grabber(socket_file, static_cast<std::uint32_t>(slots * sides), largest,
                                 [](const std::string& line) { throw Error("{}", line); });
    std::vector<client::SharedFrames::Buffer> buffers(slots * sides);
    std::ranges::generate(buffers, [&] { return grabber.acquire(); });

    // Filling a buffer is the camera's cost, so each keeps its one frame where there are enough of them.
    return live.timer().run(setting.duration, std::min(full_window(), slots), [&](std::size_t number) {
        const auto slot = std::span(buffers).subspan(number % slots * sides, sides);
        for (std::size_t side = 0; side < sides; ++side) {
            if (number >= slots) grabber.acquire();
            if (number < slots || slots < workload.size()) {
                std::ranges::copy(workload[number].frames.at(side).bytes, slot[side].bytes);
            }
        }
        const auto ready = Clock::now();
        for (const Side side : workload.sides()) {
            grabber.submit(slot[static_cast<std::size_t>(side)],
                           header_for(number, side, workload[number].frames[side]));
        }
        return ready;
    });
}

}  // namespace oresight::bench
