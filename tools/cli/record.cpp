#include <csignal>
#include <map>
#include <set>

#include "kernels/host.hpp"
#include "service/base/budget.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/base/json.hpp"
#include "service/base/log.hpp"
#include "service/base/signals.hpp"
#include "service/base/text.hpp"
#include "service/codec/frame_file.hpp"
#include "service/codec/image_header.hpp"
#include "service/daemon/config.hpp"
#include "service/sources/camera/camera_source.hpp"
#include "service/sources/frame_files.hpp"
#include "service/sources/socket/frame_socket.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct RecordJob {
    Path folder;
    std::string address = "127.0.0.1:7451";
    std::vector<std::string> allow;
    int cameras = 2;
    std::uint64_t pairs = 0;
    Path config;
    std::string lane;
    bool is_stream = false;
};

std::string shape_of(const Payload& payload) {
    constexpr auto formats =
        spelled("BGR8", "RGB8", "files", "BayerRG8", "BayerGR8", "BayerGB8", "BayerBG8", "Mono8");
    const Size size = payload.format == PayloadFormat::image_file
                          ? read_header(ImageBytes(payload.bytes)).size
                          : payload.size;
    return fmt::format("{} {}", to_string(size), formats.at(static_cast<std::size_t>(payload.format)));
}

/// Writes each frame on its sender's thread, so that a slow disk holds the sender back and nothing is
/// dropped.
class FrameWriter final : public Intake {
public:
    explicit FrameWriter(RecordJob job) : job_(std::move(job)) {}

    void submit(Frame frame) override {
        if (has_enough()) return;
        try {
            const Payload payload = frame.fetch(allocate_pages);
            const std::string shape = shape_of(payload);
            const std::string name = name_for(frame);
            const FrameFile file(payload);
            write_file(job_.folder / name_of(frame.side) / (name + std::string(file.extension())),
                       text_of(file.bytes()));
            note_saved(frame, name, shape);
            answer(frame, to_line({{"frame", name}, {"side", name_of(frame.side)}, {"recorded", true}}));
        } catch (const std::exception& error) {
            ++lost_;
            log::warning("{} {} was not saved: {}", name_of(frame.side), frame.id, error.what());
            answer(frame, error_json("not_recorded", error.what()));
        }
    }
    Reservation admit(Side /*side*/, std::size_t bytes, Each<Side, bool> /*held_up*/) override {
        return in_hand_.reserve(bytes);
    }
    HostMemory allocate(std::size_t bytes) override { return pool_.take(bytes); }

    [[nodiscard]] bool has_enough() const { return job_.pairs > 0 && pairs_ >= job_.pairs; }
    [[nodiscard]] bool is_flawless() const { return lost_ == 0 && unpaired_.empty(); }

    [[nodiscard]] std::vector<std::string> summary() const {
        const std::scoped_lock lock(mutex_);
        std::vector<std::string> lines;
        for (const Side side : sides_of(job_.cameras)) {
            const Camera& camera = cameras_[side];
            const double seconds = Seconds(camera.last - camera.first).count();
            std::string line = fmt::format("{}: {} frames", name_of(side), camera.frames);
            for (const std::string& shape : camera.shapes) line += ", " + shape;
            if (seconds > 0) {
                line += fmt::format(", {:.1f} a second", static_cast<double>(camera.frames - 1) / seconds);
            }
            int listed = 0;
            for (const auto& [name, lone_side] : unpaired_) {
                if (lone_side == side && ++listed <= 10) line += (listed == 1 ? "; unpaired: " : ", ") + name;
            }
            lines.push_back(listed > 10 ? fmt::format("{} and {} more", line, listed - 10) : line);
        }
        return lines;
    }

private:
    struct Camera {
        std::uint64_t frames = 0;
        Clock::time_point first;
        Clock::time_point last;
        std::set<std::string> shapes;
    };

    static void answer(const Frame& frame, const std::string& line) {
        if (frame.receipt.requester) frame.receipt.requester->answer(line);
    }

    /// An id that comes again gets a new name, which its partner gets too if that is still to come.
    std::string name_for(const Frame& frame) {
        const std::scoped_lock lock(mutex_);
        auto& rounds = rounds_[frame.id];
        const int round = rounds[frame.side] = std::max(rounds[frame.side] + 1, rounds[other(frame.side)]);
        return round == 1 ? frame.id : fmt::format("{}~{}", frame.id, round);
    }

    void note_saved(const Frame& frame, const std::string& name, const std::string& shape) {
        const std::scoped_lock lock(mutex_);
        Camera& camera = cameras_[frame.side];
        if (camera.frames++ == 0) camera.first = frame.arrival;
        camera.last = frame.arrival;
        if (camera.shapes.size() < 4) camera.shapes.insert(shape);
        if (job_.cameras == 1 || unpaired_.erase(name) > 0) {
            ++pairs_;
        } else {
            unpaired_[name] = frame.side;
        }
    }

    const RecordJob job_;
    const Budget in_hand_{{.frames = 16, .bytes = max_payload_bytes}};
    BufferPool pool_{allocate_pages};
    std::atomic<std::uint64_t> pairs_ = 0;
    std::atomic<std::uint64_t> lost_ = 0;
    mutable std::mutex mutex_;
    Each<Side, Camera> cameras_;
    std::map<std::string, Each<Side, int>> rounds_;
    std::map<std::string, Side, decltype(&naturally_before)> unpaired_{naturally_before};
};

PortSettings port_of(const RecordJob& job) {
    PortSettings port{.address = Address::parse(job.address), .max_connections = 16};
    for (const std::string& network : job.allow) port.allow.push_back(Network::parse(network));
    if (port.lacks_allow_list()) {
        throw Error(
            "other machines can reach {}, so name those that may connect, as in --allow 192.168.1.0/24",
            job.address);
    }
    return port;
}

/// A lane's cameras, or else a frame socket.
class RecordedSource {
public:
    explicit RecordedSource(const RecordJob& job) : cameras_(job.cameras) {
        if (job.config.empty()) {
            lane_.source = port_of(job);
            return;
        }
        lane_ = read_config(job.config).lane_named(job.lane);
        const auto* rig = std::get_if<RigSettings>(&lane_.source);
        if (rig == nullptr) {
            throw Error("lane {} has no 'cameras'; for a frame socket, give --listen", lane_.name);
        }
        cameras_ = rig->count;
        is_line_scan_ = job.is_stream;
    }

    [[nodiscard]] int cameras() const { return cameras_; }

    [[nodiscard]] std::unique_ptr<Source> open(Intake& intake) {
        if (const auto* port = std::get_if<PortSettings>(&lane_.source)) {
            return std::make_unique<FrameSocket>(
                *port, FrameRules{cameras_, lane_.pair_timeout, port->idle_timeout}, intake);
        }
        return std::make_unique<CameraSource>(
            CameraSource::Settings{{std::get<RigSettings>(lane_.source), is_line_scan_, lane_.pair_timeout},
                                   true},
            lane_.name, intake, alarms_);
    }

private:
    LaneConfig lane_;
    int cameras_;
    bool is_line_scan_ = false;
    Alarms alarms_;
};

Exit record(const RecordJob& asked) {
    RecordedSource recorded(asked);
    RecordJob job = asked;
    job.cameras = recorded.cameras();
    for (const Side side : both_sides) {
        const auto folder = exists(job.folder) ? find_folder(job.folder, name_of(side)) : std::nullopt;
        if (folder && !is_empty(*folder)) {
            throw Error("{} is not empty; choose another folder", folder->string());
        }
    }
    for (const Side side : sides_of(job.cameras)) create_directories(job.folder / name_of(side));

    const sigset_t signals = take_signals({SIGINT, SIGTERM});
    FrameWriter writer(job);
    {
        const std::unique_ptr<Source> source = recorded.open(writer);
        log::info("recording from {} until {}", source->description(),
                  job.pairs > 0 ? fmt::format("{} are saved", job.pairs) : "Ctrl-C");
        const timespec pause{0, 50'000'000};
        std::vector<std::string> shown = writer.summary();
        for (int round = 1; !writer.has_enough() && sigtimedwait(&signals, nullptr, &pause) < 0; ++round) {
            source->require_fit();
            if (round % 40 != 0 || std::exchange(shown, writer.summary()) == shown) continue;
            for (const std::string& line : shown) log::info("{}", line);
        }
    }
    for (const std::string& line : writer.summary()) print_line(line);
    return writer.is_flawless() ? Exit::done : Exit::some_faults;
}

}  // namespace

void add_record_command(Command program) {
    Command command =
        program.subcommand("record", "Save a lane's cameras' frames, or a frame socket's, as a recording");
    RecordJob& job = command.runs(record);
    command.path("folder", job.folder, "Where to save it").required();
    const Option config =
        command.path("--config", job.config, "A service configuration, for its lane's cameras");
    add_lane_option(command, job.lane).needs(config);
    command.flag("--stream", job.is_stream, "They are line-scan cameras").needs(config);
    command.text("--listen", job.address, "Or a frame socket: host:port or unix:path")
        .shows_default()
        .excludes(config);
    command.list("--allow", job.allow, "The networks that may connect; needed beyond loopback")
        .comma_separated();
    add_cameras_option(command, job.cameras).excludes(config);
    command.amount("--pairs", job.pairs, "Stop after this many; 0 for Ctrl-C");
}

}  // namespace oresight::tools
