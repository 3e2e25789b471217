#include <fmt/format.h>

#include <fstream>

#include "service/base/files.hpp"
#include "service/base/json.hpp"
#include "service/base/log.hpp"
#include "service/base/signals.hpp"
#include "service/base/text.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/image_header.hpp"
#include "service/domain/result.hpp"
#include "service/simulation/gige/simulated_rig.hpp"
#include "service/simulation/mishap.hpp"
#include "service/simulation/synthetic_camera.hpp"
#include "service/simulation/synthetic_feed.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/frame_sender.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
enum class Scene { stone, bulk, stream };
}

template <>
inline constexpr auto oresight::names_of<oresight::tools::Scene> = spelled("stone", "bulk", "stream");

namespace oresight::tools {
namespace {

struct SimulateJob {
    Path folder;
    std::string address;
    std::vector<std::string> gige;
    double lose_packets = 0;
    Scene scene = Scene::stone;
    Path truth;
    std::uint64_t pairs = 20;
    std::uint64_t first_id = 1;
    double rate = 0;
    Size size{1936, 1456};
    int cameras = 2;
    std::uint32_t seed = 1;
    std::uint64_t drop_every = 0;
    std::optional<Decision> only;
    std::optional<Mishap> mishap;
    Side mishap_side = Side::front;
    std::uint64_t mishap_after = 0;
};

/// The camera's triggers go ore, waste, ore, nothing.
std::uint64_t trigger_for(std::uint64_t id, std::optional<Decision> only) {
    if (!only) return id;
    return 4 * id + (only == Decision::accept ? 1 : only == Decision::reject ? 2 : 0);
}

/// The job's scene, and the file of its true pieces.
class Line {
public:
    explicit Line(const SimulateJob& job)
        : job_(job), camera_(job.size, job.seed), feed_(feed_settings(job)) {
        if (job.truth.empty()) return;
        if (job.scene == Scene::stone) throw Error("--truth is for --scene bulk or stream");
        if (exists(job.truth)) throw Error("{} already exists", job.truth.string());
        truth_.open(job.truth);
    }

    void draw(std::uint64_t id, Side side, std::span<std::uint8_t> pixels) const {
        if (job_.scene != Scene::stone) return feed_.draw(id, side, pixels);
        camera_.draw(trigger_for(id, job_.only), side, pixels);
    }

    /// Each piece once, with the frame that holds its centre.
    void write_truth(std::uint64_t id) {
        if (job_.truth.empty()) return;
        for (const auto& piece : feed_.pieces_in(id)) {
            if (piece.y < 0 || piece.y >= job_.size.height) continue;
            truth_ << to_line({{"frame", std::to_string(id)},
                               {"x", piece.x},
                               {"y", piece.y},
                               {"width", 2 * piece.half_width},
                               {"height", 2 * piece.half_height},
                               {"mineral", name_of(piece.mineral)},
                               {"decision", piece.mineral == Mineral::fluorite ? "accept" : "reject"}})
                   << '\n';
        }
        if (!truth_.flush()) throw Error("cannot write {}: {}", job_.truth.string(), last_error());
    }

private:
    static SyntheticFeed::Settings feed_settings(const SimulateJob& job) {
        SyntheticFeed::Settings settings{job.size, job.seed, job.scene == Scene::stream};
        for (const Mineral mineral : all<Mineral>) {
            settings.left_out[mineral] =
                job.only && job.only != (mineral == Mineral::fluorite ? Decision::accept : Decision::reject);
        }
        return settings;
    }

    const SimulateJob& job_;
    const SyntheticCamera camera_;
    const SyntheticFeed feed_;
    std::ofstream truth_;
};

using Deliver = std::function<void(std::uint64_t id, Side side, const Payload& pixels)>;

/// Returns how many triggers had any frame.
std::uint64_t run_line(const SimulateJob& job, Size size, const Deliver& deliver) {
    Line line(job);
    Each<Side, std::vector<std::uint8_t>> frames;
    Pacer pacer(job.rate);
    std::uint64_t delivered = 0;
    for (std::uint64_t number = 1; job.pairs == 0 || number <= job.pairs; ++number) {
        const std::uint64_t id = job.first_id + number - 1;
        const bool drops_one = job.drop_every > 0 && number % job.drop_every == 0;
        std::vector<std::pair<Side, std::uint64_t>> sides;
        for (const Side side : sides_of(job.cameras - (drops_one ? 1 : 0))) {
            const bool is_spoiled = job.mishap && side == job.mishap_side && number > job.mishap_after;
            if (is_spoiled && job.mishap == Mishap::dead) continue;
            sides.emplace_back(side, is_spoiled && job.mishap == Mishap::ahead ? id + 1 : id);
            if (is_spoiled && job.mishap == Mishap::frozen && !frames[side].empty()) continue;
            frames[side].resize(size.pixels() * bytes_per_pixel);
            line.draw(id, side, frames[side]);
            if (is_spoiled) spoil(*job.mishap, size, frames[side]);
        }
        line.write_truth(id);
        pacer.wait();
        for (const auto& [side, count] : sides) {
            deliver(count, side,
                    {.bytes = frames[side],
                     .format = PayloadFormat::bgr8,
                     .size = size,
                     .stride = static_cast<std::size_t>(size.width) * bytes_per_pixel});
        }
        if (!sides.empty()) ++delivered;
    }
    return delivered;
}

Exit be_cameras(const SimulateJob& job) {
    if (std::ssize(job.gige) > 2) throw Error("--gige: give one address or two");
    if (job.rate > 100'000 || (job.rate > 0 && job.rate < 0.1)) {
        throw Error("--rate: cameras take from 0.1 to 100000 triggers a second");
    }
    if (job.lose_packets > 1) throw Error("--lose-packets: give a share from 0 to 1");
    const sigset_t signals = take_signals({SIGINT, SIGTERM});
    const Line line(job);
    const auto draw = [&](std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) {
        line.draw(job.first_id + trigger - 1, side, pixels);
    };
    const auto rig =
        start_rig({job.gige, job.size, job.rate > 0 ? job.rate : 10, job.pairs, draw, job.drop_every});
    for (const Side side : sides_of(static_cast<int>(job.gige.size()))) {
        rig->lose_packets(side, job.lose_packets);
    }
    log::info("synthetic cameras are at {}, until Ctrl-C", fmt::join(job.gige, " and "));
    int signal = 0;
    sigwait(&signals, &signal);
    log::info("they took {} triggers", rig->trigger());
    return Exit::done;
}

Exit simulate(const SimulateJob& job) {
    if (!job.gige.empty()) return be_cameras(job);
    const Size size = job.size;
    if (job.mishap_side == Side::back && job.cameras == 1) {
        throw Error("a line with one camera has no back camera");
    }
    if (!job.address.empty()) {
        FrameSender sender(job.address);
        return sender.finish(run_line(job, size, [&](std::uint64_t id, Side side, const Payload& pixels) {
            sender.send(id, side, pixels);
        }));
    }
    if (job.folder.empty()) throw Error("give a folder to write to, --connect ADDRESS or --gige ADDRESSES");
    for (const Side side : sides_of(job.cameras)) create_directories(job.folder / name_of(side));
    const std::uint64_t pairs = run_line(job, size, [&](std::uint64_t id, Side side, const Payload& pixels) {
        // The folder may be a real recording, or a real camera's.
        const Path file = job.folder / name_of(side) / fmt::format("{}.bmp", id);
        if (exists(file)) {
            throw Error("{} already exists; choose another folder or a higher --first-id", file.string());
        }
        write_file(file, encode_bmp(decode(pixels, {}, {}).view));
    });
    log::info("wrote {} synthetic pairs to {}", pairs, job.folder.string());
    return Exit::done;
}

}  // namespace

void add_simulate_command(Command program) {
    Command command =
        program.subcommand("simulate", "Write or stream synthetic pairs that suit the demo model");
    SimulateJob& job = command.runs(simulate);
    Option folder = command.path("folder", job.folder, "Write BMP files here");
    const Option connect =
        command.text("--connect", job.address, "Or stream to this frame socket, and print the results");
    Option gige =
        command.list("--gige", job.gige, "Or be GigE Vision cameras at this machine's FRONT[,BACK] addresses")
            .comma_separated();
    folder.excludes(connect);
    gige.excludes(folder).excludes(connect);
    command.amount("--lose-packets", job.lose_packets, "The share of those cameras' packets that is lost")
        .needs(gige);
    command.choice("--scene", job.scene, all<Scene>,
                   "One stone a frame by default; or hundreds of pieces, in frames or in strips");
    command.path("--truth", job.truth, "Also write the true pieces, as JSON lines").excludes(gige);
    command.amount("--pairs", job.pairs, "How many; 0 for no end");
    command.amount("--rate", job.rate, "Pairs a second; 0 for as fast as possible, or 10 for cameras");
    add_size_option(command, job.size, "Of each frame").shows_default(to_string(job.size));
    add_cameras_option(command, job.cameras);
    command.choice("--only", job.only, std::array{Decision::accept, Decision::reject, Decision::empty},
                   "A bucket of one kind");
    command.amount("--first-id", job.first_id, "The first trigger's id");
    command.amount("--seed", job.seed, "Other seeds give other stones");
    command.amount("--drop-every", job.drop_every,
                   "Lose one camera's frame at every Nth trigger; 0 for never");
    const Option inject =
        command.choice("--inject", job.mishap, all<Mishap>, "A fault of one camera").excludes(gige);
    command.choice("--camera", job.mishap_side, both_sides, "Which one; front by default").needs(inject);
    command.amount("--after", job.mishap_after, "The healthy pairs before it").needs(inject);
}

}  // namespace oresight::tools
