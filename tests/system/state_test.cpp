// The state folder stays whole and bounded, and what it has lost is named.
#include "tests/system/journal_query.hpp"
#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

class State : public Line {
protected:
    /// Waits for the result, so that each has a commit of its own.
    Json judge_on(Client& cameras) {
        ++judged;
        cameras.send_pair(judged, ore_of(judged), true);
        return cameras.next();
    }
    /// Returns the last result.
    Json judge(int count) {
        Client cameras = sender();
        Json result;
        while (count-- > 0) result = judge_on(cameras);
        return result;
    }

    std::size_t times_logged(const std::string& text) {
        const std::string log = daemon->err();
        std::size_t count = 0;
        for (auto at = log.find(text); at != std::string::npos; at = log.find(text, at + 1)) ++count;
        return count;
    }

    void expect_a_lost_selection(const std::string& damaged, std::uint16_t next_choice) {
        folder.write("strict.yaml", "cube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 999}");
        start_with(
            listening + ", plc: {eject_on: reject, max_age_ms: 600000, recipes: [recipe.yaml, strict.yaml]}"s,
            with_modbus);
        PlcLink(address_of("modbus")).select_recipe(2);
        stop();
        folder.write("state/selected/main", damaged);
        start();
        PlcLink plc(address_of("modbus"));
        EXPECT_TRUE(has_alarm("selection_lost"));
        EXPECT_EQ(lane_status().value("not_ready", ""), "selection_lost");
        EXPECT_EQ(judge(1).value("suspect", ""), "selection_lost");
        EXPECT_FALSE(plc.take().eject);

        plc.select_recipe(next_choice);
        await_alarm("selection_lost", false);
        EXPECT_FALSE(judge(1).contains("suspect"));
        const Reading taken = plc.take();
        EXPECT_TRUE(taken.ready && taken.eject) << testing::PrintToString(taken);
        stop();
        start();
        EXPECT_FALSE(has_alarm("selection_lost"));
        EXPECT_EQ(PlcLink(address_of("modbus")).read().recipe, next_choice);
    }

    std::uint64_t judged = 0;
};

// Up to 3.51.2, SQLite loses commits where one restarts the log just as a checkpoint follows a complete one.
TEST_F(State, ACommitAsACheckpointBeginsDoesNotCorruptTheJournal) {
    const std::string begins = "a checkpoint begins";
    const std::string has_read = "a checkpoint has read the header";
    configure(listening);
    start({"LD_PRELOAD=" SLOW_CHECKPOINTS});
    Client cameras = sender();
    for (int round = 0; round < 2; ++round) {
        const std::size_t begun = times_logged(begins);
        const std::size_t read = times_logged(has_read);
        const auto limit = Clock::now() + patience;
        while (times_logged(begins) == begun) {
            ASSERT_LT(Clock::now(), limit) << "no checkpoint came";
            judge_on(cameras);
        }
        // A quiet line lets this checkpoint complete. Where a second one follows, commits meet its pause.
        await("a second checkpoint, or none", [&, quiet_until = Clock::now() + 1s] {
            return times_logged(has_read) >= read + 2 || Clock::now() > quiet_until;
        });
        for (int count = 0; count < 500; ++count) judge_on(cameras);
    }
    EXPECT_GT(times_logged(has_read), 0);
    EXPECT_EQ(stop(), 0);
    ASSERT_EQ(query(journal_file(), "PRAGMA integrity_check(3)"), "ok");
    EXPECT_EQ(query(journal_file(), "SELECT count(*) FROM results"), std::to_string(judged));
}

TEST_F(State, AJournalThatIsRestoredFromABackupWorksAsBefore) {
    start_with(watching + ", after: delete"s);
    drop_pair("1", 9);
    subscriber().next();
    SQLite::Database(journal_file(), SQLite::OPEN_READONLY, 60'000)
        .exec(fmt::format("VACUUM INTO '{}'", (folder / "backup.db").string()));
    stop();
    for (const char* suffix : {"-wal", "-shm"}) remove(Path(journal_file() + suffix));
    rename(folder / "backup.db", journal_file());

    start();
    drop_pair("2", 3);
    EXPECT_THAT(briefs(subscriber().next(2)), ElementsAre("1 accept 180", "2 reject 60"));
    EXPECT_EQ(query(journal_file(), "PRAGMA journal_mode"), "wal");
    await("the deletions", [&] { return is_empty(folder / "in/front") && is_empty(folder / "in/back"); });
    EXPECT_THAT(alarms_raised(), ElementsAre());
}

TEST_F(State, TheJournalKeepsToItsBytes) {
    constexpr std::size_t pairs = 8000;
    start_with(listening, "backend: cpu\nkeep_mb: 1");
    const Client cameras = sender();
    for (std::uint64_t id = 1; id <= pairs; ++id) cameras.send_pair(id, ore_of(id));
    await("every result", [&] { return Client(results).ask("LATEST").value("seq", 0U) == pairs; });
    const auto used_bytes = [&] {
        return std::stoul(query(journal_file(),
                                "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                                "pragma_freelist_count, pragma_page_size"));
    };
    await("the journal to shrink", [&] { return used_bytes() <= megabyte; });
    stop();
    EXPECT_GT(used_bytes(), megabyte / 2);
    EXPECT_EQ(query(journal_file(), "SELECT min(seq) + count(*) - 1 FROM results"), std::to_string(pairs));
}

TEST_F(State, AnEmptySelectionStopsTheLaneUntilThePlcSelects) {
    expect_a_lost_selection("", 1);
}

TEST_F(State, AGarbledSelectionStopsTheLaneUntilThePlcSelects) {
    expect_a_lost_selection("\0\0\xff\x13 strict"s, 2);
}

TEST_F(State, AnEmptyJournalIsAnAlarm) {
    start_with(listening);
    const Json before = judge(3);
    stop();
    resize_file(Path(journal_file()), 0);
    start();
    EXPECT_TRUE(has_alarm("journal_set_aside"));
    EXPECT_GT(judge(1).at("seq"), before.at("seq"));
}

TEST_F(State, AnEmptySequenceIsAnAlarmAndNoSeqIsReused) {
    start_with(listening);
    const Json before = judge(200);
    stop(SIGKILL);
    const Path log = journal_file() + "-wal";
    resize_file(log, file_size(log) / 2);
    resize_file(folder / "state/sequence", 0);
    start();
    EXPECT_TRUE(has_alarm("sequence_lost"));
    EXPECT_GT(judge(1).at("seq"), before.at("seq"));
}

}  // namespace
}  // namespace oresight::test
