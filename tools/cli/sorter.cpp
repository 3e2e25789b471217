#include <random>
#include <thread>

#include "service/base/json.hpp"
#include "service/base/log.hpp"
#include "service/codec/image_header.hpp"
#include "service/eject/nozzle_settings.hpp"
#include "service/net/connection.hpp"
#include "service/simulation/bins.hpp"
#include "service/simulation/simulated_board.hpp"
#include "service/simulation/simulated_coupler.hpp"
#include "service/sources/socket/frame_header.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

/// Its defaults are the machine that config/sorter.yaml describes.
struct SorterJob {
    std::string frames = "127.0.0.1:7451";
    std::string coupler = "127.0.0.1:5020";
    std::string board;
    double seconds = 10;
    Size size{2048, 32};
    int cameras = 2;
    /// 0 for a line-scan camera.
    int rows_a_frame = 0;
    double mm_per_pixel = 0.4;
    double speed_m_s = 3.5;
    Motion motion = Motion::belt;
    int nozzles = 64;
    double distance_mm = 400;
    double valve_ms = 2;
    Decision eject_on = Decision::reject;
    double jitter_ms = 0;
    bool states_times = false;
    double drift_ppm = 0;
    std::uint64_t lose_every = 0;
    std::uint64_t first_id = 1;
    std::uint32_t seed = 1;
    Format format = Format::table;

    [[nodiscard]] Mechanics mechanics() const {
        return {{mm_per_pixel, mm_per_pixel, speed_m_s, motion},
                size.width,
                distance_mm,
                to_ticks(Seconds(valve_ms / 1000)),
                eject_on == Decision::accept};
    }
};

std::unique_ptr<SimulatedDevice> start_device(const SorterJob& job, ValveLog& valves) {
    if (job.board.empty()) return std::make_unique<SimulatedCoupler>(Address::parse(job.coupler), valves);
    return std::make_unique<SimulatedBoard>(Address::parse(job.board), valves,
                                            SimulatedBoard::Flaws{job.drift_ppm / 1e6, job.lose_every});
}

/// A driver talks to its device for a while before it fires.
void await_driver(const SimulatedDevice& device, std::string_view key) {
    constexpr std::uint64_t requests_at_first = 12;
    const auto end = Clock::now() + std::chrono::minutes(1);
    log::info("waiting for a daemon whose nozzles have '{}: {}'", key, device.address().text());
    while (device.requests() < requests_at_first) {
        if (Clock::now() > end) {
            throw Error("no daemon drives the valves at {}; check its lane's 'nozzles' and its alarms",
                        device.address().text());
        }
        std::this_thread::sleep_for(Milliseconds(10));
    }
}

/// A daemon that has just been started takes frames a moment after it drives its valves.
Connection connect_to_daemon(const std::string& address) {
    for (int tries = 50; tries > 0; --tries) {
        try {
            return Connection(Address::parse(address));
        } catch (const Error&) {
            std::this_thread::sleep_for(Milliseconds(100));
        }
    }
    return Connection(Address::parse(address));
}

/// Photographs the belt in real time, and sends its frames to the daemon.
class Cameras {
public:
    Cameras(const SorterJob& job, const SyntheticFeed& feed)
        : job_(job), feed_(feed), daemon_(connect_to_daemon(job.frames)), random_(job.seed) {}

    /// The frame starts at that row of the belt, and is taken at that time.
    void deliver(std::uint64_t id, std::int64_t top, Clock::time_point exposure) {
        for (const Side side : sides_of(job_.cameras)) draw(id, top, side);
        std::this_thread::sleep_until(
            exposure + Seconds(std::uniform_real_distribution(0.0, job_.jitter_ms / 1000)(random_)));
        for (const Side side : sides_of(job_.cameras)) {
            const FrameHeader header = header_for(id, side,
                                                  {.bytes = pixels_[side],
                                                   .format = PayloadFormat::bgr8,
                                                   .size = job_.size,
                                                   .stride = row_bytes()});
            const client::TimedHeader timed(header,
                                            std::chrono::system_clock::now() - (Clock::now() - exposure));
            daemon_.send(job_.states_times ? bytes_in(timed) : bytes_in(header), pixels_[side]);
        }
    }

private:
    [[nodiscard]] std::size_t row_bytes() const {
        return static_cast<std::size_t>(job_.size.width) * bytes_per_pixel;
    }

    void draw(std::uint64_t id, std::int64_t top, Side side) {
        std::vector<std::uint8_t>& pixels = pixels_[side];
        pixels.resize(job_.size.pixels() * bytes_per_pixel);
        feed_.draw_from(top, id, side, pixels);
        if (job_.rows_a_frame == 0) return;
        // Material moves down an area camera's picture.
        const auto row = static_cast<std::ptrdiff_t>(row_bytes());
        for (auto upper = pixels.begin(), lower = pixels.end() - row; upper < lower;
             upper += row, lower -= row) {
            std::swap_ranges(upper, upper + row, lower);
        }
    }

    const SorterJob& job_;
    const SyntheticFeed& feed_;
    const Connection daemon_;
    std::minstd_rand random_;
    Each<Side, std::vector<std::uint8_t>> pixels_;
};

Bins run_belt(const SorterJob& job, ValveLog& valves) {
    const Seconds row_period = job.mechanics().geometry.row_period();
    const auto rows = static_cast<std::int64_t>(Seconds(job.seconds) / row_period);
    const SyntheticFeed feed({.size = job.size, .seed = job.seed, .is_stream = true, .rows = rows});
    Cameras cameras(job, feed);
    const bool is_stream = job.rows_a_frame == 0;
    const int step = is_stream ? job.size.height : job.rows_a_frame;
    const auto start = Clock::now() + Milliseconds(50);
    Bins bins(job.mechanics(), valves, start);
    std::uint64_t id = job.first_id;
    // The bare belt at the end shows where the last pieces end.
    for (std::int64_t top = 0; top < rows + step + 16; top += step) {
        cameras.deliver(id++, top,
                        start + to_ticks(static_cast<double>(top + (is_stream ? step : 0)) * row_period));
        for (const auto& piece : feed.pieces_from(top)) {
            if (piece.y >= 0 && piece.y < step) bins.add(piece, top);
        }
        bins.land_until(std::min(Clock::now(), start + to_ticks(static_cast<double>(top) * row_period)) -
                        Milliseconds(20));
    }
    std::this_thread::sleep_until(bins.end() + Milliseconds(20));
    bins.land_until(bins.end());
    return bins;
}

Json kind_json(const Bins::Kind& kind) {
    return {{"pieces", kind.total().all},
            {"blown", kind.total().blown},
            {"isolated", kind.isolated.all},
            {"isolated_blown", kind.isolated.blown}};
}

void print_bins(const SorterJob& job, const Bins& bins) {
    if (job.format == Format::jsonl) {
        return print_line(to_line({{"ore", kind_json(bins.ore())},
                                   {"waste", kind_json(bins.waste())},
                                   {"recovery", bins.recovery()},
                                   {"purity", bins.purity()},
                                   {"passed", bins.sorts_truly()}}));
    }
    const std::uint64_t pieces = bins.ore().total().all + bins.waste().total().all;
    print_line(fmt::format("{} synthetic pieces in {:g} s, {:.0f} a second, over {} nozzles", pieces,
                           job.seconds, static_cast<double>(pieces) / job.seconds, job.nozzles));
    const auto row = [](std::string_view name, auto all, auto blown) {
        print_line(fmt::format("{:<20}{:>9}{:>9}", name, all, blown));
    };
    const auto counts = [&](std::string_view name, Bins::Count count) { row(name, count.all, count.blown); };
    row("", "pieces", "blown");
    counts("isolated waste", bins.waste().isolated);
    counts("isolated ore", bins.ore().isolated);
    counts("waste beside ore", bins.waste().crowded);
    counts("ore beside waste", bins.ore().crowded);
    print_line(
        fmt::format("recovery {:.1f}%, purity {:.1f}%: {}", 100 * bins.recovery(), 100 * bins.purity(),
                    bins.sorts_truly() ? "passed" : "FAILED, since isolated pieces went to the wrong bin"));
}

void require_possible(const SorterJob& job) {
    constexpr int narrowest = 88;
    if (job.mm_per_pixel <= 0 || job.speed_m_s <= 0 || job.seconds <= 0) {
        throw Error("--mm-per-pixel, --speed-m-s and --seconds must be above 0");
    }
    if (job.size.width < narrowest) {
        throw Error("--size: a belt that is narrower than {} pixels holds no piece", narrowest);
    }
    if (job.rows_a_frame > job.size.height) {
        throw Error("--rows-a-frame: frames of {} rows would miss pieces", job.size.height);
    }
    if (job.rows_a_frame > 0 && job.motion == Motion::fall) {
        throw Error("free fall is simulated only with line-scan cameras");
    }
}

Exit run_sorter(const SorterJob& job) {
    require_possible(job);
    ValveLog valves(job.nozzles);
    const auto device = start_device(job, valves);
    await_driver(*device, job.board.empty() ? "modbus" : "board");
    const Bins bins = run_belt(job, valves);
    print_bins(job, bins);
    return bins.sorts_truly() ? Exit::done : Exit::some_faults;
}

}  // namespace

void add_sorter_command(Command program) {
    Command command =
        program.subcommand("sorter", "Be a simulated sorter for a daemon, and count what lands in each bin");
    SorterJob& job = command.runs(run_sorter);
    command.text("--connect", job.frames, "The lane's frame socket").shows_default();
    const Option coupler =
        command.text("--modbus", job.coupler, "Be a coupler at this address").shows_default();
    const Option board = command.text("--board", job.board, "Or a valve board").excludes(coupler);
    command.amount("--seconds", job.seconds, "How long the feed runs");
    add_size_option(command, job.size, "Of each strip or frame").shows_default(to_string(job.size));
    add_cameras_option(command, job.cameras);
    command
        .integer("--rows-a-frame", job.rows_a_frame,
                 "Use area cameras, with this much of the belt between frames")
        .quietly_within(1, max_frame_side);
    command.amount("--mm-per-pixel", job.mm_per_pixel, "Across the flow and along it");
    command.amount("--speed-m-s", job.speed_m_s, "At the cameras");
    command.choice("--motion", job.motion, all<Motion>, "From there on; belt by default");
    command.integer("--nozzles", job.nozzles, "How many").within(1, eject::most_nozzles).shows_default();
    command.amount("--distance-mm", job.distance_mm, "From the cameras to the nozzles");
    command.amount("--valve-ms", job.valve_ms, "From a valve's command to its air");
    command.choice("--eject-on", job.eject_on, std::array{Decision::accept, Decision::reject},
                   "What the air is for; reject by default");
    command.amount("--jitter-ms", job.jitter_ms, "Delay each frame by up to this");
    command.flag("--state-times", job.states_times, "Send each frame's exposure time with it");
    command.amount("--drift-ppm", job.drift_ppm, "How fast the board's clock runs").needs(board);
    command.amount("--lose-every", job.lose_every, "Lose every Nth of the board's datagrams; 0 for none")
        .needs(board);
    command.amount("--first-id", job.first_id, "The first frame's id");
    command.amount("--seed", job.seed, "Other seeds give other pieces");
    add_format_option(command, job.format, {Format::table, Format::jsonl});
}

}  // namespace oresight::tools
