// No disk stands between a frame and the PLC.
#include <SQLiteCpp/Database.h>

#include "tests/system/plant_systems.hpp"
#include "tests/system/slow_folder.hpp"

namespace oresight::test {
namespace {

using testing::Each;
using testing::Field;

class SlowDisk : public Line {
protected:
    /// Enough for the lane to save a baseline too.
    static constexpr std::size_t pairs = 100;

    void TearDown() override {
        heal();
        Line::TearDown();
    }

    /// Returns once the first result is in the journal.
    void start_sorting(const std::string& keys = "") {
        configure(listening + ", "s + keys + patient_plc, with_modbus);
        start(disk.environment());
        plc.emplace(address_of("modbus"));
        sort(1);
        subscriber().next();
    }

    /// Returns once the PLC has them.
    void sort(std::size_t count) {
        const Client cameras = sender();
        const std::size_t earlier = plc->count();
        for (std::size_t sent = 0; sent < count; ++sent, ++next_id) {
            cameras.send_pair(next_id, ore_of(next_id));
        }
        plc->await_taken(earlier + count);
    }

    void expect_an_unhindered_plc() {
        for (const Reading& taken : plc->taken()) {
            ASSERT_TRUE(taken.ready && !taken.late && taken.eject == (taken.decision == "reject"))
                << testing::PrintToString(taken);
            ASSERT_EQ(taken.sum, 20 * ore_of(taken.trigger));
        }
        EXPECT_EQ(lane_status().at("ready"), true);
    }

    void heal() {
        disk.heal();
        other_program.reset();
    }

    SlowFolder disk{folder / "state"};
    std::optional<SQLite::Database> other_program;
    std::optional<PollingPlc> plc;
    std::uint64_t next_id = 1;
};

TEST_F(SlowDisk, ASyncThatHangsHoldsUpNobody) {
    start_sorting();
    disk.block(calls::syncs);
    sort(1);
    disk.await_blocked_call();
    sort(pairs);
    EXPECT_EQ(subscriber().next(pairs + 2).back().at("seq"), pairs + 2);
    await_alarm("journal_slow");
    expect_an_unhindered_plc();
    heal();
    await_alarm("journal_slow", false);
}

TEST_F(SlowDisk, ThePlcSelectsRecipesWithoutWaitingForIt) {
    for (const char* name : {"second.yaml", "third.yaml"}) {
        folder.write(name, "cube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 999}");
    }
    write_file(config, fmt::format("{0}\nresults: {{{1}}}\nlanes:\n"
                                   "- {{name: main, recipe: recipe.yaml, {1}, plc: {{max_age_ms: 600000, "
                                   "recipes: [recipe.yaml, second.yaml, third.yaml]}}}}\n"
                                   "- {{name: other, recipe: recipe.yaml, {1}, {2}}}\n",
                                   with_modbus, listening, patient_plc));
    start(disk.environment());
    PlcLink link(address_of("modbus"));
    disk.block(calls::syncs | calls::writes);
    link.select_recipe(2);
    disk.await_blocked_call();
    link.select_recipe(3);
    EXPECT_EQ(link.read().recipe, 3);
    for (const std::size_t lane : {0U, 1U}) sender(lane).send_pair(1, 9);
    EXPECT_EQ(link.take(0).decision, "reject");
    EXPECT_EQ(PlcLink(address_of("modbus")).take(1).decision, "accept");

    heal();
    await("the selection to be saved", [&] {
        const Path file = folder / "state/selected/main";
        return exists(file) && content_of(file).find("third.yaml") != std::string::npos;
    });
    stop(SIGKILL);
    start();
    EXPECT_EQ(PlcLink(address_of("modbus")).read().recipe, 3);
}

enum class Obstacle { blocked_writes, another_writer };

void PrintTo(Obstacle obstacle, std::ostream* out) {
    *out << (obstacle == Obstacle::blocked_writes ? "blocked_writes" : "another_writer");
}

class StalledJournal : public SlowDisk, public testing::WithParamInterface<Obstacle> {
protected:
    void stall() {
        if (GetParam() == Obstacle::blocked_writes) {
            disk.block(calls::syncs | calls::writes);
        } else {
            other_program.emplace(journal_file(), SQLite::OPEN_READWRITE, 60'000).exec("BEGIN IMMEDIATE");
        }
    }
};

TEST_P(StalledJournal, HoldsUpOnlyTheResultsPortWhoseResultsThenAreLate) {
    start_sorting("deadline_ms: 3000, ");
    Client client = subscriber("1");
    stall();
    sort(pairs);
    const auto all_are_due = Clock::now() + 3001ms;
    ASSERT_EQ(journal().size(), 1) << "results were given out that are not in the journal";
    await_alarm("journal_slow");
    std::this_thread::sleep_until(all_are_due);
    expect_an_unhindered_plc();
    EXPECT_EQ(Client(results).ask("LATEST").at("seq"), 1);

    heal();
    const std::vector<Json> held_up = client.next(pairs);
    for (const Json& result : held_up) {
        ASSERT_TRUE(result.contains("late") && result.contains("sum")) << result;
    }
    await_alarm("journal_slow", false);
    stop();
    const std::vector<Json> recorded = oresight({"export", "--config", config, "--format", "jsonl"}).lines();
    ASSERT_EQ(recorded.size(), pairs + 1);
    EXPECT_TRUE(std::ranges::equal(std::span(recorded).last(pairs), held_up));
}

TEST_P(StalledJournal, LeavesAGapAfterAKillForWhatOnlyThePlcSaw) {
    start_sorting();
    stall();
    sort(20);
    stop(SIGKILL);
    heal();
    start();
    Client cameras = sender();
    cameras.send_pair(99, 9, true);
    const std::int64_t next_seq = cameras.next().at("seq");

    const std::vector<Json> lines = subscriber().next(3);
    ASSERT_THAT(briefs(lines), ElementsAre("1 reject 60", HasSubstr("gap"), "99 accept 180"));
    const Json& gap = lines[1].at("gap");
    const std::vector<Reading> taken = plc->taken();
    EXPECT_THAT(
        std::span(taken).subspan(1),
        Each(Field(&Reading::seq, testing::AllOf(testing::Ge(gap.value("from", 0L)),
                                                 testing::Le(gap.value("to", 0L)), testing::Lt(next_seq)))));
}

INSTANTIATE_TEST_SUITE_P(SlowDisk, StalledJournal,
                         testing::Values(Obstacle::blocked_writes, Obstacle::another_writer));

TEST_F(SlowDisk, AKillAfterItHasCaughtUpLeavesNoGap) {
    start_sorting();
    disk.block(calls::syncs | calls::writes);
    sort(20);
    heal();
    const std::vector<Json> published = subscriber().next(21);
    stop(SIGKILL);
    start();
    EXPECT_EQ(journal(), published);
}

}  // namespace
}  // namespace oresight::test
