// Times verdicts from sender to PLC on a healthy disk and on slow ones, with small synthetic frames.
#include "tests/bench/percentile.hpp"
#include "tests/system/plant_systems.hpp"
#include "tests/system/slow_folder.hpp"

namespace oresight::test {
namespace {

constexpr auto period = 5ms;
constexpr auto plc_cycle = 400us;  // with the request, about 0.5 ms
constexpr auto disk_delay = 300ms;

class VerdictLatency : public Line {
protected:
    void measure(const std::string& name, unsigned slow_calls) {
        const char* asked = std::getenv("LATENCY_PAIRS");
        const std::size_t pairs = asked != nullptr ? std::stoul(asked) : 5000;
        SlowFolder disk(folder / "state");
        configure(listening + ", pair_timeout_ms: 2000, plc: {eject_on: reject}"s, with_modbus);
        start(disk.environment());
        const PollingPlc plc(address_of("modbus"), 1, plc_cycle);
        std::vector<Clock::time_point> heard(pairs);
        std::atomic<std::size_t> heard_count = 0;
        Client client = subscriber();
        std::jthread listener([&] {
            client.set_receive_timeout(1h);  // a slow disk may keep it waiting for the whole run
            for (std::size_t count = 0; count < pairs; ++count) {
                const Json result = client.next();
                ASSERT_TRUE(result.contains("frame")) << result;
                heard.at(std::stoul(result.value("frame", ""))) = Clock::now();
                ++heard_count;
            }
        });

        disk.delay(slow_calls, disk_delay);
        const std::vector<Clock::time_point> sent = send(pairs);
        // By then the default max_age_ms has passed for every pair.
        std::this_thread::sleep_for(1s);
        disk.heal();
        // A stop ends the subscription, so the listener ends even where results are missing.
        EXPECT_NO_THROW(await("every result", [&] { return heard_count == pairs; }));
        EXPECT_EQ(stop(), 0);
        listener.join();

        std::vector<Clock::duration> to_plc;
        std::size_t in_time = 0;
        for (const Reading& taken : plc.taken()) {
            if (taken.decision == "fault") continue;
            to_plc.push_back(taken.time - sent.at(taken.trigger));
            if (!taken.late && to_plc.back() <= 1s) ++in_time;
        }
        std::vector<Clock::duration> to_subscriber(pairs);
        std::ranges::transform(heard, sent, to_subscriber.begin(), std::minus());
        fmt::print(
            "{}: the PLC got {} of {} verdicts, {} in time; p50 {:.2f}, p99 {:.2f}, p99.9 {:.2f} ms; "
            "subscriber p99 {:.2f} ms\n",
            name, to_plc.size(), pairs, in_time, percentile(to_plc, 50), percentile(to_plc, 99),
            percentile(to_plc, 99.9), percentile(to_subscriber, 99));

        EXPECT_EQ(oresight({"export", "--config", config, "--format", "jsonl"}).lines().size(), pairs);
    }

private:
    /// Returns when each pair began to be sent.
    std::vector<Clock::time_point> send(std::size_t pairs) {
        const Client cameras = sender();
        std::vector<Clock::time_point> sent;
        for (auto due = Clock::now(); sent.size() < pairs; due += period) {
            const std::uint64_t id = sent.size();
            const std::string pixels = stone_pixels(ore_of(id));
            std::this_thread::sleep_until(due);
            sent.push_back(Clock::now());
            for (const Side side : both_sides) cameras.send_frame(stone_header(id, side), pixels);
        }
        return sent;
    }
};

TEST_F(VerdictLatency, OnAHealthyDisk) {
    measure("healthy disk", 0);
}

TEST_F(VerdictLatency, WithSlowSyncs) {
    measure("syncs of 300 ms", calls::syncs);
}

TEST_F(VerdictLatency, WithSlowSyncsAndWrites) {
    measure("syncs and writes of 300 ms", calls::syncs | calls::writes);
}

}  // namespace
}  // namespace oresight::test
