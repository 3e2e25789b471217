#include <modbus.h>

#include <list>
#include <set>
#include <thread>

#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

constexpr std::array lanes{"coarse", "fine", "scavenger"};

/// Results by "lane decision".
using Counts = std::map<std::string, std::uint64_t>;

Counts counts_in(const std::vector<Json>& results) {
    Counts counts;
    std::set<Seq> seen;
    for (const Json& result : results) {
        if (seen.insert(result.value("seq", Seq{})).second) {
            ++counts[result.value("lane", "") + " " + result.value("decision", "")];
        }
    }
    return counts;
}

Counts counts_from(const std::function<std::uint64_t(std::size_t lane, Decision)>& count) {
    Counts counts;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        for (const Decision decision : all<Decision>) {
            counts[fmt::format("{} {}", lanes.at(lane), name_of(decision))] = count(lane, decision);
        }
    }
    return counts;
}

/// Takes every result through the handshake, as a PLC's program would.
class PollingPlc {
public:
    explicit PollingPlc(const std::string& address)
        : link_(modbus_new_tcp("127.0.0.1", Address::parse(address).port), modbus_free) {
        modbus_set_response_timeout(link_.get(), 60, 0);
        EXPECT_EQ(modbus_connect(link_.get()), 0);
    }

    std::vector<Json> take(std::size_t count, const std::stop_token& stop) {
        std::vector<Json> taken;
        std::array<std::uint16_t, lanes.size()> tickets{};
        for (std::size_t lane = 0; taken.size() < count && !stop.stop_requested();
             lane = (lane + 1) % lanes.size()) {
            std::array<std::uint16_t, 52> block{};
            const int base = 100 * static_cast<int>(lane);
            if (modbus_write_and_read_registers(link_.get(), base + 60, 1, &tickets.at(lane), base,
                                                block.size(), block.data()) < 0) {
                break;
            }
            if (block[4] == 0) {
                std::this_thread::sleep_for(1ms);  // its cycle time
                continue;
            }
            tickets.at(lane) = block[5];
            EXPECT_EQ(block[6], block[7] == 2 ? 1 : 0);
            taken.push_back({{"seq", block[19]},
                             {"lane", lanes.at(lane)},
                             {"frame", std::to_string(block[15])},
                             {"decision", names_of<Decision>.at(block[7] - 1U)},
                             {"sum", block[22] << 16U | block[23]}});
        }
        modbus_close(link_.get());
        return taken;
    }

private:
    std::unique_ptr<modbus_t, decltype(&modbus_free)> link_;
};

using WholePlant = Line;

TEST_F(WholePlant, ThePageThePlcTheBrokerAndPrometheusAgreeWithTheJournal) {
    constexpr std::size_t pairs_a_lane = 300;
    constexpr std::size_t total = lanes.size() * pairs_a_lane;
    Broker broker;
    broker.subscribe();
    std::string yaml = fmt::format(
        "backend: cpu\nresults: {{{0}}}\nhttp: {{{0}}}\nmodbus: {{{0}}}\nmqtt: {{broker: '{1}', topic: "
        "mine}}\nlanes:\n",
        listening, broker.address());
    for (const char* lane : lanes) {
        yaml += fmt::format(
            "- {{name: {}, recipe: '{}/models/demo/recipe.yaml', {}, plc: {{eject_on: reject, queue: 1000, "
            "max_age_ms: 600000}}}}\n",
            lane, SOURCE_FOLDER, listening);
    }
    folder.write("oresight.yaml", yaml);
    start();
    const Prometheus prometheus(address_of("http"));
    Browser browser;
    browser.open("http://" + address_of("http"));
    std::vector<Json> at_plc;
    std::jthread plc([&, address = address_of("modbus")](const std::stop_token& stop) {
        at_plc = PollingPlc(address).take(total, stop);
    });

    std::list<Process> cameras;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        cameras.emplace_back(Words{ORESIGHT_PROGRAM, "simulate", "--connect",
                                   status().at("lanes").at(lane).at("source"), "--size", "484x364", "--pairs",
                                   std::to_string(pairs_a_lane), "--rate", "100", "--drop-every",
                                   std::to_string(17 + 10 * lane)});
    }
    await("the first results", [&] { return status().at("seq") > total / 4; });
    broker.stop();
    await("more results", [&] { return status().at("seq") > total / 2; });
    broker.start();
    for (Process& camera : cameras) EXPECT_EQ(camera.wait(), 1) << camera.err();

    const std::vector<Json> recorded = journal();
    const Counts right = counts_in(recorded);
    ASSERT_EQ(recorded.size(), total);
    ASSERT_EQ(right.size(), lanes.size() * all<Decision>.size());

    plc.join();
    EXPECT_EQ(counts_in(at_plc), right);
    for (const Json& taken : at_plc) {
        EXPECT_THAT(
            brief(recorded.at(taken.value("seq", 0U) - 1)),
            testing::StartsWith(taken.at("decision") == "fault" ? taken.value("frame", "") : brief(taken)));
    }
    EXPECT_EQ(
        counts_from([registers = Plc(address_of("modbus"))](std::size_t lane, Decision decision) {
            return registers.read(static_cast<int>(lane)).at(39 + 2 * static_cast<std::size_t>(decision));
        }),
        right);

    await("the broker", [&] { return counts_in(broker.messages("mine/results/")) == right; });
    await("a scrape", [&] { return prometheus.value_of("sum(oresight_results_total)") == total; });
    EXPECT_EQ(
        counts_from([&](std::size_t lane, Decision decision) {
            return prometheus.value_of(fmt::format(R"(oresight_results_total{{lane="{}",decision="{}"}})",
                                                   lanes.at(lane), name_of(decision)));
        }),
        right);
    await("the page", [&] {
        return right == counts_from([&](std::size_t lane, Decision decision) {
                   return std::stoul(browser.text(
                       fmt::format(".card:nth-child({}) .total-{}", lane + 1, name_of(decision))));
               });
    });
}

}  // namespace
}  // namespace oresight::test
