#include <sys/resource.h>

#include <random>
#include <thread>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;

class Durability : public Line {
protected:
    Json judge_pair(std::uint64_t id, int ore_columns = 9) {
        Client client = sender();
        client.send_pair(id, ore_columns, true);
        return client.next();
    }
    /// A write past the limit fails as on a full disk, which needs no root to arrange.
    void limit_file_size(rlim_t bytes) {
        const rlimit limit{bytes, RLIM_INFINITY};
        ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
    }
};

TEST_F(Durability, TwoHundredKillsUnderLoadLoseAndRepeatNothing) {
    write_file(config,
               "backend: cpu\nresults: {listen: '127.0.0.1:0'}\nlanes:\n"
               "- {name: main, recipe: recipe.yaml, watch: in, pair_timeout_ms: 600000}\n"
               "- {name: tidy, recipe: recipe.yaml, watch: tidy, pair_timeout_ms: 600000, after: delete}\n"
               "- {name: stream, recipe: recipe.yaml, listen: '127.0.0.1:0'}\n");
    std::mt19937 random(static_cast<unsigned>(GTEST_FLAG_GET(random_seed)));
    int dropped = 0;
    std::vector<Json> seen;
    const auto resume = [&] { return subscriber(seen.empty() ? "0" : seen.back().at("seq").dump()); };
    for (int kills = 0; kills < 200; ++kills) {
        start();
        Client client = resume();
        std::jthread camera([&, stream = sender(2)](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                const std::string id = std::to_string(++dropped);
                drop_pair(id, 2 + dropped % 40);
                for (const Side side : both_sides) {
                    folder.write(Path("tidy") / name_of(side) / (id + ".png"),
                                 stone_file(2 + dropped % 40, ".png"));
                }
                error_from([&] { stream.send_pair(static_cast<std::uint64_t>(dropped), 2 + dropped % 40); });
            }
        });
        for (auto count = random() % 60; count > 0; --count) seen.push_back(client.next());
        stop(SIGKILL);
        for (Json line = client.next(); !line.is_null(); line = client.next()) seen.push_back(line);
    }

    start();
    std::map<std::string, std::set<int>> judged;
    Client client = resume();
    for (std::size_t index = 0; std::ssize(judged["main"]) < dropped || std::ssize(judged["tidy"]) < dropped;
         ++index) {
        if (index == seen.size()) seen.push_back(client.next());
        const Json& result = seen[index];
        ASSERT_TRUE(result.contains("sum")) << result;
        const int id = std::stoi(result.at("frame").get<std::string>());
        ASSERT_EQ(result.at("sum"), 40 + id % 40 * 20);
        ASSERT_TRUE(judged[result.at("lane")].insert(id).second) << "judged twice: " << result;
    }
    await("the deletions",
          [&] { return fs::is_empty(folder / "tidy/front") && fs::is_empty(folder / "tidy/back"); });
    EXPECT_TRUE(journal() == seen);
}

TEST_F(Durability, ACleanRestartGoesOnCountingAndASecondDaemonIsRefused) {
    start_with(listening);
    judge_pair(1);
    const Outcome second = oresight({"serve", "--config", config});
    EXPECT_EQ(second.status, 2);
    EXPECT_THAT(second.err, HasSubstr("already using"));
    stop();
    start();
    EXPECT_EQ(brief(Client(results).ask("LATEST main")), "1 accept 180");
    EXPECT_EQ(judge_pair(2).at("seq"), 2);
}

TEST_F(Durability, OnAFullDiskSortingGoesOnAndRecordingResumes) {
    start_with(listening);
    judge_pair(1);
    limit_file_size(4096);
    const Json unrecorded = judge_pair(2);
    EXPECT_TRUE(has_alarm("journal_unwritable"));
    EXPECT_EQ(journal().back(), unrecorded);
    limit_file_size(RLIM_INFINITY);
    await("recording to resume", [&] { return !has_alarm("journal_unwritable"); });
    stop(SIGKILL);
    start();
    EXPECT_EQ(journal().back(), unrecorded);
}

TEST_F(Durability, ALongBacklogReachesTheJournalWithNoNewResultToPushIt) {
    constexpr std::size_t pairs = 600;
    start_with(watching + std::string(", after: delete"));
    Client client = subscriber();
    limit_file_size(4096);
    for (std::size_t id = 1; id <= pairs; ++id) drop_pair(std::to_string(id), 9);
    const std::vector<Json> published = client.next(pairs);
    EXPECT_TRUE(exists(folder / "in/front/1.bmp"));
    limit_file_size(RLIM_INFINITY);
    await("the files to be deleted", [&] { return is_empty(folder / "in/front"); });
    stop(SIGKILL);
    start();
    EXPECT_EQ(subscriber().next(pairs), published);
}

TEST_F(Durability, ResultsLostToAFullDiskAreAGapAndTheirNumbersAreNotReused) {
    start_with(listening);
    judge_pair(1);
    limit_file_size(4096);
    judge_pair(2);
    judge_pair(3);
    stop(SIGKILL);
    start();
    EXPECT_THAT(briefs(journal()), ElementsAre("1 accept 180", R"({"gap":{"from":2,"to":3}})"));
    EXPECT_GT(judge_pair(4).at("seq"), 3);
    EXPECT_THAT(briefs(journal()),
                ElementsAre("1 accept 180", R"({"gap":{"from":2,"to":3}})", "4 accept 180"));
}

TEST_F(Durability, AfterAPowerCutAllThatWasReservedIsAGap) {
    start_with(listening);
    judge_pair(1);
    stop(SIGKILL);
    folder.write("state/sequence", "10000 0 another-boot\n");
    start();
    EXPECT_EQ(judge_pair(2).at("seq"), 10001);
    EXPECT_THAT(briefs(journal()),
                ElementsAre("1 accept 180", R"({"gap":{"from":2,"to":10000}})", "2 accept 180"));
}

TEST_F(Durability, ADamagedJournalIsSetAsideAndALaterOneIsRefused) {
    start_with(listening);
    judge_pair(1);
    stop();
    folder.write("state/journal.db", std::string(9000, 'x'));
    start();
    EXPECT_TRUE(has_alarm("journal_set_aside"));
    EXPECT_EQ(judge_pair(2).at("seq"), 2);
    stop();
    EXPECT_EQ(run({"sh", "-c", R"(cat "$0"/state/damaged-*/journal.db)", folder.path()}).out,
              std::string(9000, 'x'));

    run({"python3", "-c",
         "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('PRAGMA user_version = 99')",
         folder / "state/journal.db"});
    EXPECT_THAT(oresight({"serve", "--config", config}).err, HasSubstr("format 99 from a later release"));
}

TEST_F(Durability, ExportWritesARangeOfTime) {
    start_with(listening);
    const std::vector<Json> published{judge_pair(1), judge_pair(2), judge_pair(3)};
    EXPECT_THAT(oresight({"export", "--config", config, "--format", "jsonl", "--from",
                          published[1].at("time"), "--to", published[2].at("time")})
                    .lines(),
                ElementsAre(published[1]));
    stop();
    const std::string csv = oresight({"export", "--state", folder / "state"}).out;
    EXPECT_THAT(csv, testing::AllOf(testing::StartsWith("seq,time,lane,frame,decision,"),
                                    HasSubstr("Z,main,3,accept,true,")));
}

TEST_F(Durability, ReplayOfTheArchiveReproducesTheResults) {
    start_with("listen: '127.0.0.1:0', archive: {keep: [reject, fault], every: 4, reserve_mb: 0}");
    std::vector<Json> kept{judge_pair(1, 3)};
    judge_pair(2, 9);
    Client client = sender();
    client.send_frame({.format = 2, .id = 3}, "not a picture");
    client.send_frame({.side = 1, .format = 2, .flags = 1, .id = 3}, stone_file(9, ".png"));
    kept.push_back(client.next());
    kept.push_back(judge_pair(4, 9));
    stop();

    const Path recording = folder / "state/archive/main" / kept[0].at("recipe_hash").get<std::string>();
    const std::vector<Json> replayed =
        oresight({"replay", recording, "--recipe", recording / "recipe.yaml"}).lines();
    EXPECT_THAT(briefs(replayed), ElementsAre("1_1 reject 60", "3_3 unreadable", "4_4 accept 180"));
    EXPECT_EQ(replayed.at(0).at("recipe_hash"), kept[0].at("recipe_hash"));
    EXPECT_EQ(Json::parse(content_of(recording / "results/3_3.json")), kept[1]);
}

TEST_F(Durability, TheArchiveKeepsToItsQuotaAcrossRestartsAndLeavesItsReserve) {
    for (std::uint64_t id = 1; id <= 60;) {
        start_with("listen: '127.0.0.1:0', archive: {every: 1, quota_mb: 1, reserve_mb: 0}");
        for (int count = 0; count < 20; ++count) judge_pair(id++);
        stop();
    }
    std::uintmax_t bytes = 0;
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "state/archive")) {
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
        names.insert(entry.path().filename());
    }
    EXPECT_THAT(bytes, testing::AllOf(testing::Gt(megabyte / 2), testing::Le(megabyte)));
    EXPECT_TRUE(names.contains("60_60.bmp") && !names.contains("1_1.bmp"));

    start_with("listen: '127.0.0.1:0', archive: {every: 1, reserve_mb: 1000000000}");
    EXPECT_EQ(judge_pair(61).at("decision"), "accept");
    await("the alarm", [&] { return has_alarm("evidence_dropped"); });
}

}  // namespace
}  // namespace oresight::test
