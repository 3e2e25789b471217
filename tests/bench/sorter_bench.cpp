// Measures the nozzles in real time, with synthetic frames: what lands in the bins, and how a fast stream is
// timed.
#include "service/simulation/simulated_coupler.hpp"
#include "service/simulation/synthetic_feed.hpp"
#include "tests/bench/percentile.hpp"
#include "tests/system/plant_systems.hpp"
#include "tests/system/slow_folder.hpp"

namespace oresight::test {
namespace {

std::chrono::seconds asked_time(const char* variable, int seconds) {
    const char* asked = std::getenv(variable);
    return std::chrono::seconds(asked != nullptr ? std::stoi(asked) : seconds);
}

class BeltLine : public Line {
protected:
    BeltLine() {
        const auto write = [this](const char* name, const char* more, double least_share) {
            folder.write(
                name,
                fmt::format(
                    "cube: " SOURCE_FOLDER "/models/demo/bulk/cube.csv\ncube_classes: class\n{}\n"
                    "pieces: {{back: mirrored, stream: true}}\naccept: {{min_share: {{fluorite: {}}}}}\n",
                    more, least_share));
        };
        write("recipe.yaml", "", 0.1);
        write("stricter.yaml", "", 0.15);
        // This one ends the stream, and so cuts the pieces on that seam.
        write("brighter.yaml", "presence: {above: 20}", 0.1);
    }

    std::string address = "127.0.0.1:" + free_port();
};

class ClosedLoop : public BeltLine {
protected:
    /// Returns the sorter's exit status.
    int sort(const std::string& driver, int distance_mm, std::chrono::seconds time) {
        SlowFolder disk(folder / "state");
        configure(
            fmt::format("{}, plc: {{recipes: [stricter.yaml, brighter.yaml]}}, geometry: {{mm_per_pixel: "
                        "0.4, speed_m_s: 3.5}}, "
                        "nozzles: {{eject_on: reject, count: 64, distance_mm: {}, lead_ms: 2, {}: '{}'}}",
                        listening, distance_mm, driver, address),
            with_modbus);
        start(disk.environment());
        PlcLink plc(address_of("modbus"));
        Process sorter({program(), "sorter", "--connect", lane_status().at("source"), "--" + driver, address,
                        "--seconds", std::to_string(time.count()), "--jitter-ms", "5", "--format", "table"});
        const auto fifth = Milliseconds(time) / 5;
        for (const auto [slow_calls, recipe] :
             std::array<std::array<unsigned, 2>, 4>{{{calls::syncs, 1},
                                                     {calls::syncs, 2},
                                                     {calls::syncs | calls::writes, 1},
                                                     {calls::syncs, 1}}}) {
            disk.delay(slow_calls, 300ms);
            std::this_thread::sleep_for(fifth);
            plc.select_recipe(static_cast<std::uint16_t>(recipe));
        }
        std::this_thread::sleep_for(fifth);
        const int status = sorter.wait();
        disk.heal();
        fmt::print("{} at {} mm:\n{}{}the daemon says {}\n", driver, distance_mm, sorter.out(), sorter.err(),
                   lane_status()["nozzles"]["pieces"].dump());
        return status;
    }
};

TEST_F(ClosedLoop, WithABoard) {
    EXPECT_EQ(sort("board", 400, asked_time("SORTER_SECONDS", 600)), 0);
}

TEST_F(ClosedLoop, WithACoupler) {
    EXPECT_EQ(sort("modbus", 400, asked_time("SORTER_SECONDS", 600)), 0);
}

TEST_F(ClosedLoop, WithAWrongDistance) {
    EXPECT_EQ(sort("board", 415, 10s), 1);
}

Seconds processor_time_of(pid_t process) {
    clockid_t clock = 0;
    timespec time{};
    clock_getcpuclockid(process, &clock);
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Two cameras with 20,000 rows of 4096 pixels a second, which show 10,450 pieces.
class FastStream : public BeltLine {
protected:
    static constexpr Size strip{4096, 32};
    static constexpr Microseconds strip_period{1600};
    /// The belt is a loop of so many, drawn beforehand. It ends between two rows of pieces.
    static constexpr std::uint64_t strips_a_loop = 110;
    static constexpr int nozzles = 128;

    void measure(bool is_real_time) {
        ValveLog valves(nozzles);
        const SimulatedCoupler coupler(Address::parse(address), valves);
        const Broker broker;
        configure(fmt::format("listen: 'unix:in.sock', geometry: {{mm_per_pixel: 0.2, speed_m_s: 4}}, "
                              "nozzles: {{eject_on: reject, count: {}, distance_mm: 400, modbus: '{}'}}",
                              nozzles, address),
                  fmt::format("{}\nhttp: {{listen: '127.0.0.1:0'}}\nmqtt: {{broker: '{}'}}", with_modbus,
                              broker.address()));
        // The daemon inherits it, and the sender stands for a camera, which no load delays.
        set_real_time(is_real_time);
        start();
        set_real_time(false);
        const Prometheus prometheus(address_of("http"));
        const PollingPlc plc(address_of("modbus"), 1, 5ms);
        const auto strips = static_cast<std::size_t>(asked_time("STREAM_SECONDS", 30) / strip_period);
        std::vector<std::string> lines;
        std::jthread listener([&, client = subscriber()]() mutable {
            while (lines.size() < strips) lines.push_back(client.receive_line().value());
        });

        const Seconds used_before = processor_time_of(daemon->pid());
        const std::vector<Sent> sent = send(strips);
        listener.join();
        const double cores = (processor_time_of(daemon->pid()) - used_before) / (strips * strip_period);
        std::this_thread::sleep_for(200ms);
        fmt::print("{}: the daemon takes {:.2f} cores; {}\n",
                   is_real_time ? "under SCHED_FIFO" : "by default", cores,
                   lane_status()["nozzles"]["pieces"].dump());
        report(lines, sent, valves);
    }

private:
    struct Sent {
        Clock::time_point exposure;
        WallTime time;
        /// The sender only sleeps, so this is the machine's own.
        Clock::duration lateness;
    };

    static void set_real_time(bool is_wanted) {
        const sched_param priority{is_wanted ? 1 : 0};
        ASSERT_EQ(sched_setscheduler(0, is_wanted ? SCHED_FIFO : SCHED_OTHER, &priority), 0)
            << "this needs real-time priority";
    }

    std::vector<Sent> send(std::size_t strips) {
        const SyntheticFeed feed({.size = strip, .is_stream = true, .eighths_filled = 8});
        constexpr std::size_t bytes = strip.pixels() * bytes_per_pixel;
        client::SharedFrames cameras(folder / "in.sock", 2 * strips_a_loop, bytes,
                                     [](const std::string& line) { FAIL() << line; });
        std::vector<client::SharedFrames::Buffer> buffers;
        for (std::uint64_t index = 0; index < 2 * strips_a_loop; ++index) {
            feed.draw(index / 2, both_sides.at(index % 2),
                      {buffers.emplace_back(cameras.acquire()).bytes, bytes});
        }
        const sched_param above_the_workers{3};
        sched_setscheduler(0, SCHED_FIFO, &above_the_workers);
        std::vector<Sent> sent;
        for (auto exposure = Clock::now() + 100ms; sent.size() < strips; exposure += strip_period) {
            std::this_thread::sleep_until(exposure);
            const WallTime now = wall_now();
            const Clock::duration lateness = Clock::now() - exposure;
            for (const Side side : both_sides) {
                FrameHeader header =
                    header_for(sent.size(), side, {.format = PayloadFormat::bgr8, .size = strip});
                header.payload_bytes = bytes;
                cameras.submit(buffers[2 * (sent.size() % strips_a_loop) + static_cast<std::size_t>(side)],
                               {header, now - lateness});
            }
            sent.push_back({exposure, now, lateness});
            cameras.receive(MSG_DONTWAIT);
        }
        set_real_time(false);
        cameras.finish();
        return sent;
    }

    /// Each planned change of a coil counts, against the nearest that the coupler saw.
    static void report(const std::vector<std::string>& lines, const std::vector<Sent>& sent,
                       const ValveLog& valves) {
        std::vector<Clock::duration> to_plan;
        std::vector<Clock::duration> lateness;
        std::vector<Periods> planned(nozzles);
        for (const std::string& line : lines) {
            const Json result = Json::parse(line);
            const Sent& own = sent.at(std::stoul(result.value("frame", "")));
            to_plan.emplace_back(parse_iso(result.at("time")) - own.time);
            lateness.push_back(own.lateness);
            for (const Json& piece : result.at("pieces")) {
                if (!piece.contains("open_us")) continue;
                const auto open = own.exposure + Microseconds(piece["open_us"]);
                for (std::size_t nozzle = piece["first_nozzle"]; nozzle <= piece["last_nozzle"]; ++nozzle) {
                    planned[nozzle].add({open, open + Microseconds(piece["for_us"])});
                }
            }
        }
        std::vector<Clock::duration> errors;
        for (int nozzle = 0; nozzle < nozzles; ++nozzle) {
            const Periods seen = valves.of(nozzle);
            for (const Period plan : planned.begin()[nozzle].all()) {
                for (const auto edge : {&Period::start, &Period::end}) {
                    errors.push_back(distance_to(seen.all(), edge, plan.*edge));
                }
            }
        }
        print("from a strip's arrival to its shots", to_plan);
        print(fmt::format("{} changes of coils against their times", errors.size()), errors);
        print("the sender's own waking", lateness);
    }

    static void print(std::string_view what, std::vector<Clock::duration>& times) {
        fmt::print("  {}: p50 {:.2f}, p99 {:.2f}, p99.9 {:.2f} ms\n", what, percentile(times, 50),
                   percentile(times, 99), percentile(times, 99.9));
    }

    static Clock::duration distance_to(std::span<const Period> periods, Clock::time_point Period::*edge,
                                       Clock::time_point time) {
        const auto next = std::ranges::lower_bound(periods, time, {}, edge);
        return std::min<Clock::duration>(next == periods.end() ? 1s : *next.*edge - time,
                                         next == periods.begin() ? 1s : time - next[-1].*edge);
    }
};

TEST_F(FastStream, ByDefault) {
    measure(false);
}

TEST_F(FastStream, UnderRealTimePriority) {
    measure(true);
}

}  // namespace
}  // namespace oresight::test
