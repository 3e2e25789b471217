// What release 0.2.0 wrote opens whole, and its recordings give the same results.
#include "tests/system/journal_query.hpp"
#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;

class Upgrade : public Line {
protected:
    Upgrade() {
        fs::copy(fixture, folder.path(), fs::copy_options::recursive);
        folder.write("cube.csv", content_of(demo / "cube.csv"));
        // A selection names its recipes by their whole paths.
        const std::string old_home = "/srv/sorter";
        std::string selection = content_of(fixture / "state/selected/stream");
        for (int count = 0; count < 2; ++count) {
            selection.replace(selection.rfind(old_home), old_home.size(), folder.path().string());
        }
        folder.write("state/selected/stream", selection);
        // Its boot is a past one, even on the machine that wrote it.
        std::string sequence = content_of(fixture / "state/sequence");
        folder.write("state/sequence", sequence.replace(sequence.rfind(' ') + 1, 8, "00000000"));
    }

    void expect_the_old_exports() {
        for (const std::string format : {"jsonl", "csv"}) {
            const Outcome outcome = oresight({"export", "--config", config, "--format", format});
            EXPECT_EQ(outcome.out, content_of(fixture / ("journal." + format))) << outcome.err;
        }
    }

    const Path fixture = Path(SOURCE_FOLDER) / "tests/fixtures/0.2.0";
    const Path demo = Path(SOURCE_FOLDER) / "models/demo";
};

TEST_F(Upgrade, AnOldJournalGivesTheSameResultsBeforeAndAfterItsMigration) {
    expect_the_old_exports();
    start();
    std::vector<Json> lines = journal();
    // That daemon was killed on another boot, so all that it had reserved may be lost.
    ASSERT_EQ(brief(lines.back()), R"({"gap":{"from":131,"to":10000}})");
    lines.pop_back();
    EXPECT_EQ(lines, Outcome{.out = content_of(fixture / "journal.jsonl")}.lines());
    Client cameras = sender(1);
    expect_the_old_exports();
    cameras.send_pair(1, 9, true);
    EXPECT_GT(cameras.next().at("seq"), 10000);
    stop();

    ASSERT_EQ(query(journal_file(), "PRAGMA user_version"), "2");
    EXPECT_EQ(query(journal_file(), "SELECT type FROM pragma_table_xinfo('results') WHERE name = 'decision'"),
              "TEXT");
    EXPECT_EQ(query(journal_file(),
                    "SELECT count(*) FROM results WHERE decision = json_extract(json, '$.decision')"),
              "131");
    EXPECT_EQ(query(journal_file(), "PRAGMA integrity_check"), "ok");
}

TEST_F(Upgrade, TheSelectionTheBaselineAndTheArchiveAreKept) {
    start();
    Client cameras = sender(1);
    cameras.send_pair(1, 9, true);
    EXPECT_EQ(cameras.next().value("recipe", ""), "strict");
    const auto background_low = "/lanes/1/cameras/front/background/low"_json_pointer;
    await("the baseline", [&] { return status().contains(background_low); });
    EXPECT_NEAR(status().value(background_low, 0.0), 2.85, 0.001);
    EXPECT_THAT(alarms_raised(), ElementsAre());
    stop();
    const Outcome differences =
        run({"diff", "--recursive", fixture / "state/archive", folder / "state/archive"});
    EXPECT_EQ(differences.status, 0) << differences.out;
}

TEST_F(Upgrade, TheLedgerOfJudgedFilesIsKept) {
    const std::string all_rows =
        "SELECT group_concat(printf('%s %d %s %d %d', lane, side, name, identity, changed)) FROM files";
    const std::string before = query(journal_file(), all_rows);
    ASSERT_THAT(before, HasSubstr("files 1 8.bmp"));
    // The watched lane is left out, since it would find its files gone and rightly forget them.
    folder.write("recipe.yaml", content_of(fixture / "small.yaml"));
    start_with(listening);
    stop();
    EXPECT_EQ(query(journal_file(), all_rows), before);
}

TEST_F(Upgrade, ReplayGivesTheSameResults) {
    oresight({"simulate", folder / "recording", "--pairs", "12", "--size", "484x364", "--drop-every", "11"});
    EXPECT_EQ(
        oresight({"replay", folder / "recording", "--recipe", demo / "recipe.yaml", "--backend", "cpu"}).out,
        content_of(fixture / "replay.jsonl"));
}

}  // namespace
}  // namespace oresight::test
