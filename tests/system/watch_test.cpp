#include <sys/stat.h>
#include <sys/wait.h>

#include <fstream>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;

class Watch : public Line {
protected:
    /// Pairs come in order, so once this one has its result, none is owed for what was whole before it.
    void expect_nothing_before_marker(Client& client) {
        const std::string id = fmt::format("marker{}", ++markers_);
        drop_pair(id, 2);
        EXPECT_EQ(brief(client.next()), id + " reject 40");
    }

    void freeze() {
        daemon->signal(SIGSTOP);
        waitpid(daemon->pid(), nullptr, WUNTRACED);
    }

private:
    int markers_ = 0;
};

TEST_F(Watch, PairsByNameAndLeavesTheFiles) {
    start_with(watching);
    Client client = subscriber();
    drop("1.bmp", front, 2);
    drop("a b.png", back, 9);
    drop("a b.tif", front, 3);
    const Json result = client.next();
    drop("1.BMP", back, 4);
    EXPECT_EQ(brief(result), "a b accept 120");
    EXPECT_FALSE(result.contains("late"));
    EXPECT_EQ(brief(client.next()), "1 reject 60");
    stop();
    EXPECT_TRUE(exists(folder / "in/front/1.bmp"));
}

TEST_F(Watch, ALoneFrameIsOneFaultAndItsLatePartnerIsOnlyCounted) {
    start_with("watch: in, pair_timeout_ms: 1000");
    Client client = subscriber();
    drop("1.bmp", front, 2);
    EXPECT_EQ(client.next().at("message"), "no back frame within 1000 ms");
    drop("1.bmp", back, 2);
    expect_nothing_before_marker(client);
    EXPECT_EQ(lane_status().at("late_partners"), 1);
}

TEST_F(Watch, AFileIsInspectedOnlyWhenItIsWhole) {
    start_with(watching);
    Client client = subscriber();
    for (const std::string extension : {".bmp", ".png", ".tif", ".ppm", ".jpg"}) {
        const std::string file = stone_file(20, extension);
        drop("1.bmp", back, 20);
        std::ofstream(folder / ("in/front/1" + extension)) << file.substr(0, file.size() / 2);
        expect_nothing_before_marker(client);
        std::ofstream(folder / ("in/front/1" + extension), std::ios::app) << file.substr(file.size() / 2);
        EXPECT_EQ(client.next().at("decision"), "accept") << extension;
    }
}

TEST_F(Watch, AFullSizeFileThatAWriterStillHoldsHasNoResultEvenAtStartUp) {
    const std::string file = stone_file(20);
    drop("1.bmp", back, 20);
    drop("1.bmp", front, 2);
    std::fstream writer(folder / "in/front/1.bmp");
    start_with("watch: in, settle_ms: 0");
    Client client = subscriber();
    expect_nothing_before_marker(client);
    writer << file;
    writer.close();
    EXPECT_EQ(brief(client.next()), "1 accept 400");
}

TEST_F(Watch, AFileThatStaysCutShortOrIsAFifoIsOneFault) {
    start_with("watch: in, pair_timeout_ms: 300");
    Client client = subscriber();
    const std::string jpeg = stone_file(20, ".jpg");
    folder.write("in/front/1.jpg", jpeg.substr(0, jpeg.size() * 8 / 10));
    drop("1.bmp", back, 2);
    EXPECT_EQ(brief(client.next()), "1 unreadable");
    mkfifo((folder / "in/front/2.bmp").c_str(), 0600);
    drop("2.bmp", back, 2);
    EXPECT_EQ(brief(client.next()), "2 unreadable");
    expect_nothing_before_marker(client);
}

TEST_F(Watch, AnOverwrittenNameIsANewPairAndATouchedFileIsNot) {
    start_with(watching);
    Client client = subscriber();
    drop_pair("1", 2);
    EXPECT_EQ(brief(client.next()), "1 reject 40");
    ASSERT_EQ(run({"touch", "-d", "2020-01-01", folder / "in/front/1.bmp", folder / "in/back/1.bmp"}).status,
              0);
    expect_nothing_before_marker(client);

    stop();
    start();
    client = subscriber("2");
    std::ofstream(folder / "in/front/1.bmp") << stone_file(9);
    expect_nothing_before_marker(client);
    std::ofstream(folder / "in/back/1.bmp") << stone_file(9);
    EXPECT_EQ(brief(client.next()), "1 accept 180");
}

TEST_F(Watch, AVersionThatWasOverwrittenUnseenIsAFaultAndShiftsNoPair) {
    start_with(watching);
    Client client = subscriber();
    drop_pair("1", 2);
    client.next();
    for (const bool renames : {true, false}) {
        const auto put = [&](Side side, int ore_columns) {
            if (renames) return drop("1.bmp", side, ore_columns);
            std::ofstream(folder / "in" / name_of(side) / "1.bmp") << stone_file(ore_columns);
        };
        freeze();
        put(front, 3);
        put(back, 3);
        put(front, 9);
        daemon->signal(SIGCONT);
        EXPECT_EQ(brief(client.next()), "1 unreadable");
        put(back, 9);
        EXPECT_EQ(brief(client.next()), "1 accept 180");
    }
}

TEST_F(Watch, AFileThatIsSizedAndClosedGetsTimeToBeFilled) {
    start_with("watch: in, settle_ms: 600000");
    Client client = subscriber();
    const std::string file = stone_file(20);
    drop("1.bmp", back, 20);
    std::ofstream(folder / "in/front/1.bmp") << file.substr(0, 54);
    fs::resize_file(folder / "in/front/1.bmp", file.size());
    expect_nothing_before_marker(client);
    std::fstream(folder / "in/front/1.bmp") << file;
    EXPECT_EQ(brief(client.next()), "1 accept 400");
}

TEST_F(Watch, FilesFoundAtStartUpAreLateAndJudgedOnceEvenAfterPruning) {
    for (int id = 1; id <= 300; ++id) drop_pair(std::to_string(id), 2);
    drop("7.png", front, 2);
    start_with("watch: in, pair_timeout_ms: 1", "backend: cpu\nkeep_results: 5");
    await("the backlog", [&] { return lane_status().at("pairs") >= 300; });
    EXPECT_EQ(lane_status().at("late"), 300);
    EXPECT_EQ(lane_status().at("fault"), 1) << "its own backlog must cause no timeout";
    await("pruning", [&] { return journal().size() == 6; });
    EXPECT_EQ(journal().front().dump(), R"({"gap":{"from":1,"to":295}})");

    stop();
    start_with(watching, "backend: cpu\nkeep_results: 5");
    Client client = subscriber("300");
    expect_nothing_before_marker(client);
    stop();
    EXPECT_TRUE(client.next().is_null());
}

TEST_F(Watch, AnOverflowOfTheEventQueueLosesNothing) {
    start_with(watching);
    freeze();
    int queue_size = 0;
    std::ifstream("/proc/sys/fs/inotify/max_queued_events") >> queue_size;
    for (int count = 0; count < queue_size; ++count) std::ofstream(folder / "in/front/litter.txt") << 'x';
    for (int id = 1; id <= 3; ++id) drop_pair(std::to_string(id), 2);
    daemon->signal(SIGCONT);
    Client client = subscriber();
    EXPECT_THAT(briefs(client.next(3)), UnorderedElementsAre("1 reject 40", "2 reject 40", "3 reject 40"));
    expect_nothing_before_marker(client);
}

TEST_F(Watch, AFolderThatIsRemovedAndMadeAgainIsWatchedAgain) {
    start_with(watching);
    Client client = subscriber();
    fs::remove_all(folder / "in");
    await("the alarm", [&] { return has_alarm("folder_unavailable"); });
    expect_nothing_before_marker(client);
    EXPECT_FALSE(has_alarm("folder_unavailable"));
}

TEST_F(Watch, PollingFindsEachPairOnce) {
    start_with("watch: in, poll: true, settle_ms: 20");
    Client client = subscriber();
    for (int round = 0; round < 3; ++round) expect_nothing_before_marker(client);
}

TEST_F(Watch, JudgedFilesCanBeMovedOrDeleted) {
    start_with("watch: in, after: move");
    for (const char* moved : {"in/done/back/1.bmp", "in/done/back/1~2.bmp"}) {
        drop_pair("1", 2);
        await("the move", [&] { return exists(folder / moved) && !exists(folder / "in/front/1.bmp"); });
    }
    stop();
    start_with("watch: in, after: delete");
    drop("3.bmp", front, 2);
    drop_pair("2", 2);
    await("the deletion", [&] { return fs::is_empty(folder / "in/back"); });
    stop();
    EXPECT_TRUE(exists(folder / "in/front/3.bmp")) << "a file without a result stays";
}

}  // namespace
}  // namespace oresight::test
