#include <list>
#include <set>

#include "tests/system/browser.hpp"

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

constexpr std::array decisions{Decision::accept, Decision::reject, Decision::empty, Decision::fault};

Counts counts_from(const std::function<std::uint64_t(std::size_t lane, Decision)>& count) {
    Counts counts;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        for (const Decision decision : decisions) {
            counts[fmt::format("{} {}", lanes.at(lane), name_of(decision))] = count(lane, decision);
        }
    }
    return counts;
}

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
    const PollingPlc plc(address_of("modbus"), lanes.size());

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
    ASSERT_EQ(right.size(), lanes.size() * decisions.size());

    await("the PLC to take or miss every result", [&] {
        std::size_t gone = plc.count();
        const Json now = status();
        for (const Json& lane : now.at("lanes")) gone += lane.value("plc_missed", 0U);
        return gone >= total;
    });
    ASSERT_EQ(plc.count(), total);
    Counts at_plc;
    for (const Reading& taken : plc.taken()) {
        ++at_plc[fmt::format("{} {}", lanes.at(static_cast<std::size_t>(taken.lane)), taken.decision)];
        const Json& result = recorded.at(static_cast<std::size_t>(taken.seq - 1));
        EXPECT_EQ(std::to_string(taken.trigger), result.value("frame", ""));
        EXPECT_EQ(taken.decision, result.value("decision", ""));
        EXPECT_EQ(taken.sum, result.value("sum", 0U));
        EXPECT_EQ(taken.eject, taken.decision == "reject");
    }
    EXPECT_EQ(at_plc, right);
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
