// What goes wrong on real lines, where no other file's tests run it through the real program.
#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fcntl.h>
#include <opencv2/core/hal/interface.h>

#include <fstream>
#include <thread>

#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

using testing::AllOf;

class FieldFaults : public Line {
protected:
    /// Each file is one camera's whole recording.
    std::vector<Json> replay(const std::map<std::string, std::string>& files, const std::string& keys = "") {
        remove_all(folder / "rec");
        for (const auto& [name, content] : files) folder.write("rec/front/" + name, content);
        const Path recipe = folder.write("one.yaml", stone_recipe + "cameras: 1\n"s + keys);
        return oresight({"replay", folder / "rec", "--recipe", recipe, "--backend", "cpu"}).lines();
    }
};

TEST_F(FieldFaults, FilesThatOpenCvWouldMisreadAreRightOrFaults) {
    const std::string jpeg = stone_file(9, ".jpg");
    const std::string turned =
        "\xff\xe1\0\x22"
        "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0"s;
    std::vector<std::uint16_t> twelve_bits;
    const std::string pixels = stone_pixels(9);
    for (const std::uint8_t level : bytes_of(pixels)) {
        twelve_bits.push_back(static_cast<std::uint16_t>(level * 16 + 7));
    }
    const std::map<std::string, std::string> files{
        {"1.jpg", jpeg},
        {"2.jpg", jpeg.substr(0, 2) + turned + jpeg.substr(2)},
        {"3.jpg", jpeg.substr(0, jpeg.size() * 6 / 10)},
        {"4.png", encode(".png", stone_size, CV_16UC3, twelve_bits.data())},
        {"5.tif", encode(".tif", stone_size, CV_16UC3, twelve_bits.data())}};
    std::vector<Json> got = replay(files);
    ASSERT_EQ(got.size(), 5);
    got[1]["frame"] = "1";
    EXPECT_EQ(got[1], got[0]);
    EXPECT_EQ(brief(got[2]), "3 unreadable");
    for (const Json& result : std::span(got).last(2)) {
        EXPECT_THAT(result.value("message", ""), HasSubstr("bit_depth"));
    }
    got = replay(files, "bit_depth: 12");
    EXPECT_THAT(briefs({got.at(3), got.at(4)}), ElementsAre("4 reject 90", "5 reject 90"));
}

TEST_F(FieldFaults, OddNamesPairInAFolderWithCapitalsAndTwinsAreNamed) {
    create_directories(folder / "in/Front");
    create_directories(folder / "in/BACK");
    for (const char* name : {"7.bmp", "7.png"}) {
        folder.write(Path("in/Front") / name, stone_file(9, Path(name).extension()));
    }
    folder.write("in/BACK/7.bmp", stone_file(9));
    start_with(watching);
    Client client = subscriber();
    EXPECT_THAT(client.next().value("message", ""), HasSubstr("Front/7.bmp and Front/7.png"));
    for (const auto& [name, published] : {std::pair("矿石 1", "矿石 1"), {"caf\xe9", "caf\ufffd"}}) {
        for (const char* litter : {"Thumbs.db", "._9.bmp"}) folder.write(Path("in/Front") / litter, "litter");
        folder.write("in/Front/"s + name + ".BMP", stone_file(9));
        rename(folder.write("in/BACK/"s + name + ".png.part", stone_file(9, ".png")),
               folder / ("in/BACK/"s + name + ".png"));
        EXPECT_EQ(brief(client.next()), published + " accept 180"s);
    }
}

TEST_F(FieldFaults, AFileThatIsRewrittenWhileItIsReadNeverGivesMixedPixels) {
    constexpr Size size{1500, 1000};
    const auto filled = [&](const char* colour) {
        std::string pixels;
        for (std::size_t pixel = 0; pixel < size.pixels(); ++pixel) pixels += colour;
        return encode(".bmp", size, CV_8UC3, pixels.data());
    };
    const std::array versions{filled("\xc8\x78\x3c"), filled("\x50\x50\x50")};
    folder.write("recipe.yaml", stone_recipe + "cameras: 1"s);
    start_with(watching);
    const auto rewrite = [&](std::size_t round) {
        const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (round % 3 == 0 ? O_TRUNC : 0);
        const FileDescriptor file(open((folder / "in/front/1.bmp").c_str(), flags, 0644));
        const std::string& version = versions.at(round % 2);
        EXPECT_EQ(write(file.get(), version.data(), version.size()), std::ssize(version));
    };
    for (std::size_t round = 0; status().at("seq") < 60; ++round) {
        const Json before = status().at("seq");
        rewrite(round);
        // Some versions are left in peace, or nothing but faults would be right too.
        if (round % 9 >= 2) continue;
        await("a result", [&] { return status().at("seq") > before && lane_status().at("backlog") == 0; });
    }
    EXPECT_THAT(briefs(journal()),
                AllOf(testing::Each(testing::AnyOf("1 accept 1495004", "1 reject 0", "1 unreadable")),
                      testing::Contains("1 accept 1495004"), testing::Contains("1 reject 0")));
}

TEST_F(FieldFaults, ADroppedOrRepeatedFrameIsOneFaultAndSkippedTriggersAreCounted) {
    start_with(listening + ", pair_timeout_ms: 1000"s);
    Client results_port = subscriber();
    const Client cameras = sender();
    for (const int id : {1, 2, 3, 4, 5, 8, 9}) {
        const auto trigger = static_cast<std::uint64_t>(id);
        if (id == 3) cameras.send_stone(trigger, front, 2);
        cameras.send_stone(trigger, front, 10 + id);
        if (id != 2) cameras.send_stone(trigger, back, 10 + id);
    }
    EXPECT_THAT(briefs(results_port.next(8)),
                UnorderedElementsAre("1 accept 220", "2 missing_back", "3 duplicate", "3 accept 260",
                                     "4 accept 280", "5 accept 300", "8 accept 360", "9 accept 380"));
    await_alarm("triggers_skipped");
    EXPECT_EQ(lane_status().at("skipped_triggers"), 2);
}

TEST_F(FieldFaults, OnlyTheDriverNeedsAWritableCacheAndItsLackIsNamed) {
    configure(listening, "backend: opencl");
    EXPECT_THAT(oresight({"serve", "--config", config}, {"XDG_CACHE_HOME=/proc/nowhere"}).err,
                HasSubstr("cache folder"));
    start({"CACHE_DIRECTORY=/proc/nowhere"});
    Client client = sender();
    client.send_pair(1, 9, true);
    EXPECT_EQ(client.next().value("backend", ""), "opencl");
}

TEST_F(FieldFaults, ALongReaderOfTheJournalIsAnAlarmUntilItLeaves) {
    start_with(listening);
    Client client = sender();
    std::uint64_t id = 0;
    const auto sort_until = [&](bool has_the_alarm) {
        await("the alarm to follow", [&] {
            for (int count = 0; count < 500; ++count) {
                client.send_pair(++id, 9, true);
                EXPECT_EQ(client.next().value("sum", 0), 180);
            }
            return has_alarm("journal_upkeep_failed") == has_the_alarm;
        });
    };
    {
        SQLite::Database reader((folder / "state/journal.db").string(), SQLite::OPEN_READONLY, 60'000);
        reader.exec("BEGIN; SELECT count(*) FROM results");
        sort_until(true);
        EXPECT_THAT(status().at("alarms").dump(), HasSubstr("another program"));
    }
    sort_until(false);
    EXPECT_EQ(std::ranges::count(oresight({"export", "--config", config}).out, '\n'), id + 1);
}

TEST_F(FieldFaults, AStepOfTheWallClockChangesNeitherTimeoutsNorOrder) {
    configure(listening + ", pair_timeout_ms: 3000, deadline_ms: 600000"s);
    start({"LD_PRELOAD="s + FAKETIME_LIBRARY,
           "FAKETIME_TIMESTAMP_FILE=" + folder.write("clock", "+0\n").string(), "FAKETIME_NO_CACHE=1",
           "FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"});
    Client client = sender();
    Client asker(results);
    std::vector<Json> got;
    for (const char* step : {"+400d\n", "-400d\n"}) {
        client.send_stone(got.size(), front, 9, true);
        folder.write("clock", step);
        client.send_stone(got.size(), back, 9);
        got.push_back(client.next());
        EXPECT_FALSE(got.back().contains("late"));
    }
    client.send_stone(2, front, 9, true);
    got.push_back(client.next());
    EXPECT_THAT(briefs(got), ElementsAre("0 accept 180", "1 accept 180", "2 missing_back"));
    EXPECT_LT(got[1].value("time", ""), got[0].value("time", ""));
    asker.write("SUBSCRIBE 0\n");
    EXPECT_EQ(asker.next(3), got);
    folder.write("clock", "-900d\n");
    EXPECT_GE(asker.ask("LATEST").value("age_ms", -1), 0);
}

TEST_F(FieldFaults, FramesThatWaitedForAStalledDaemonOrALostFolderAreLate) {
    for (const char* way_in : {watching, listening}) {
        start_with(way_in + ", deadline_ms: 500"s);
        Client client = subscriber(status().at("seq").dump());
        std::optional<Client> cameras;
        if (way_in == listening) cameras = sender();
        daemon->signal(SIGSTOP);
        cameras ? cameras->send_pair(1, 9) : drop_pair("1", 9);
        std::this_thread::sleep_for(1s);  // the stall itself
        daemon->signal(SIGCONT);
        EXPECT_TRUE(client.next().contains("late")) << way_in;
    }

    start_with(watching);
    Client client = subscriber(status().at("seq").dump());
    rename(folder / "in", folder / "away");
    await_alarm("folder_unavailable");
    EXPECT_EQ(lane_status().at("not_ready"), "folder_unavailable");
    for (const char* side : {"front", "back"}) folder.write(Path("away") / side / "2.bmp", stone_file(9));
    rename(folder / "away", folder / "in");
    EXPECT_TRUE(client.next().contains("late"));
}

TEST_F(FieldFaults, FramesWhoseSenderStalledHalfwayAreLate) {
    start_with(listening + ", deadline_ms: 300"s);
    Client cameras = sender();
    const std::string pixels = stone_pixels(9);
    cameras.write(text_of(stone_header(1, front)) + pixels.substr(0, 100));
    std::this_thread::sleep_for(1s);  // the stall itself
    cameras.write(pixels.substr(100));
    cameras.send_stone(1, back, 9, true);
    EXPECT_THAT(cameras.next().dump(), AllOf(HasSubstr(R"("accept")"), HasSubstr(R"("late":true)")));

    start_with(watching + ", deadline_ms: 300"s);
    Client client = subscriber(status().at("seq").dump());
    const std::string file = stone_file(9);
    std::ofstream writer(folder / "in/front/2.bmp");
    writer << file.substr(0, 100) << std::flush;
    std::this_thread::sleep_for(1s);
    writer << file.substr(100);
    writer.close();
    drop("2.bmp", back, 9);
    EXPECT_THAT(client.next().dump(), AllOf(HasSubstr(R"("accept")"), HasSubstr(R"("late":true)")));
}

TEST_F(FieldFaults, DamageDeepInALargeJournalIsFoundAndSetAside) {
    start_with(listening);
    stop();
    const Path file = folder / "state/journal.db";
    SQLite::Database(file.string(), SQLite::OPEN_READWRITE)
        .exec(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) "
            "INSERT INTO results SELECT i, i - 1, 0, 'main', i, zeroblob(3000), NULL FROM n");
    std::fstream(file, std::ios::in | std::ios::out).seekp(20 * megabyte) << std::string(megabyte, '\0');
    start();
    await("the damage to be named", [&] {
        return status().at("alarms").dump().find("a restart will set it aside") != std::string::npos;
    });
    start();
    EXPECT_TRUE(has_alarm("journal_set_aside"));
}

TEST_F(FieldFaults, NamesStayTextWhereverTheyAreWritten) {
    const std::string frame =
        "=cmd|' ;DROP TABLE results;--\"<b>\n%s{}\x1b[2J" + std::string(150, '.') + "矿矿矿矿矿矿矿矿";
    const std::string recipe = "@../x\n\"}: <i>";
    folder.write("recipe.yaml",
                 fmt::format("name: {}\ncube: cube.csv\npresence: {{span_above: 2}}", Json(recipe).dump()));
    start_with("watch: in, archive: {keep: accept}", "backend: cpu\nhttp: {listen: '127.0.0.1:0'}");
    drop_pair(frame, 9);
    const Json result = subscriber().next();
    EXPECT_EQ(result.at("frame"), frame);
    EXPECT_EQ(result.at("recipe"), recipe);
    for (const Side side : both_sides) folder.write(Path("in") / name_of(side) / (frame + "2.bmp"), "GIF8");
    await("the fault in the log", [&] { return daemon->err().find("unsupported") != std::string::npos; });
    const Path metrics = folder.write("metrics", fetch(address_of("http") + "/metrics").body);
    EXPECT_EQ(run({"sh", "-c", "promtool check metrics <\"$0\"", metrics}).status, 0);
    stop();

    EXPECT_THAT(daemon->err(),
                testing::AllOf(HasSubstr(R"(<b>\x0a%s{}\x1b[2J)"), HasSubstr(R"(@../x\x0a")")));
    EXPECT_THAT(oresight({"export", "--config", config}).out,
                testing::AllOf(HasSubstr(",\"'=cmd|"), HasSubstr(",\"'@../x")));
    const Path archive = folder / "state/archive/main" / result.value("recipe_hash", "");
    const Json again =
        oresight({"replay", archive, "--recipe", archive / "recipe.yaml", "--report", folder / "report.html"})
            .lines()
            .at(0);
    EXPECT_EQ(again.at("recipe"), recipe);
    EXPECT_TRUE(("1_" + frame).starts_with(again.value("frame", "none")));
    EXPECT_THAT(content_of(folder / "report.html"),
                testing::AllOf(HasSubstr("&lt;b&gt;"), testing::Not(HasSubstr("<i>"))));
}

}  // namespace
}  // namespace oresight::test
