#include <linux/magic.h>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::IsEmpty;
using testing::Not;

constexpr const char* by_day = "files: {front: '*/cam1_{id}.bmp', back: '*/cam2_{id}.bmp'}";

class Names : public Line {
protected:
    void set(const std::string& setting) { folder.write("recipe.yaml", stone_recipe + setting + "\n"); }
    void put(const std::string& path, int ore_columns = 9) {
        folder.write("in/" + path, stone_file(ore_columns));
    }
    void put_pair(const std::string& day, int id, int ore_columns) {
        for (const int camera : {1, 2}) put(fmt::format("{}/cam{}_{:04}.bmp", day, camera, id), ore_columns);
    }
    Outcome on_recording(const std::string& command, Words more = {}, const std::string& recording = "in") {
        more.insert(more.begin(), {command, folder / recording, "--recipe", folder / "recipe.yaml"});
        if (command == "replay" || command == "bench") more.insert(more.end(), {"--backend", "cpu"});
        return oresight(more);
    }
    std::string alarm(const std::string& name) {
        await_alarm(name);
        const Json alarms = status().at("alarms");
        return std::ranges::find(alarms, Json(name), [](const Json& each) { return each.at("name"); })
            ->at("message");
    }
    static std::string setting_in(const std::string& message) {
        const std::size_t start = message.find("\"files: ");
        if (start == std::string::npos) return "no setting in " + message;
        return message.substr(start + 1, message.find('"', start + 1) - start - 1);
    }
    Words on_volume(long kind) {
        return {"LD_PRELOAD=" OTHER_VOLUME, fmt::format("VOLUME_KIND={}", kind),
                "VOLUME_MOUNTS=" + (folder / "mounts").string()};
    }
};

TEST_F(Names, TheSettingThatAMessageShowsPairsTheFiles) {
    const std::vector<std::pair<Words, Words>> cases{
        {{"front/40000001_1.bmp", "back/40000002_1.bmp", "front/0002.bmp", "back/2.bmp"}, {"1", "2"}},
        {{"Front/0007.BMP", "Back/7.bmp"}, {"7"}},
        {{"cam1_7.bmp", "cam2_7.bmp", "cam1_8.bmp", "cam2_8.bmp"}, {"7", "8"}},
        {{"0009_A.bmp", "0009_B.bmp", "0010_A.bmp", "0010_B.bmp"}, {"9", "10"}},
        {{"front/2027-01-04/1.bmp", "back/2027-01-04/1.bmp", "front/2027-01-05/1.bmp",
          "back/2027-01-05/1.bmp"},
         {"2027-01-04_1", "2027-01-05_1"}},
        {{"Mon/front/1.bmp", "Mon/back/1.bmp", "Tue/front/1.bmp", "Tue/back/1.bmp"}, {"Mon_1", "Tue_1"}},
        {{"front/7_120001003.bmp", "back/7_120001005.bmp", "front/8_120001103.bmp", "back/8_120001104.bmp"},
         {"7", "8"}},
        {{"Basler_acA1920__40000001__20270104_120001003_0007.bmp",
          "Basler_acA1920__40000002__20270104_120001005_0007.bmp",
          "Basler_acA1920__40000001__20270105_120001103_0007.bmp",
          "Basler_acA1920__40000002__20270105_120001104_0007.bmp"},
         {"20270104_7", "20270105_7"}},
        {{"17/front.bmp", "17/back.bmp", "18/front.bmp", "18/back.bmp"}, {"17", "18"}}};
    for (const auto& [paths, ids] : cases) {
        SCOPED_TRACE(paths.front());
        fs::remove_all(folder / "in");
        for (const std::string& path : paths) put(path);
        set("");
        const Outcome replayed = on_recording("replay");
        const Outcome checked = on_recording("check");
        EXPECT_NE(replayed.status, 0);
        EXPECT_NE(checked.status, 0);
        EXPECT_EQ(setting_in(checked.out + checked.err), setting_in(replayed.err));

        set(setting_in(replayed.err));
        Words expected;
        for (const std::string& id : ids) expected.push_back(id + " accept 180");
        EXPECT_EQ(briefs(on_recording("replay").lines()), expected) << replayed.err;
        EXPECT_EQ(on_recording("check").status, 0);
    }
}

TEST_F(Names, TheSameIdOnTwoDaysDoesNotPairAndALostFrameIsNotBlamedOnItsName) {
    set(by_day);
    put("Mon/cam1_7.bmp");
    put("Tue/cam2_7.bmp");
    EXPECT_THAT(briefs(on_recording("replay").lines()),
                ElementsAre("Mon_7 missing_back", "Tue_7 missing_front"));
    set("");
    fs::remove_all(folder / "in");
    put("front/run1_1.bmp");
    put("back/run1_2.bmp");
    drop_pair("run1_3", 9);
    EXPECT_THAT(on_recording("replay").err, Not(HasSubstr("files:")));
}

TEST_F(Names, PicturesBesideTheFramesAreShownUntilTheyAreLeftOutOnPurpose) {
    drop_pair("1", 9);
    put("front/old/5.bmp");
    const Outcome checked = on_recording("check");
    EXPECT_EQ(checked.status, 1);
    EXPECT_THAT(checked.out,
                AllOf(HasSubstr("front/old/5.bmp is ignored"), HasSubstr("ignore: ['front/old/*.bmp']")));
    put("front/1_thumb.bmp");
    set("files: {ignore: ['front/old/*.bmp', '*_thumb.bmp']}");
    EXPECT_EQ(on_recording("check").status, 0);
    EXPECT_THAT(briefs(on_recording("replay").lines()), ElementsAre("1 accept 180"));
}

TEST_F(Names, ABadPatternIsRefusedWithItsCause) {
    put("a1.bmp");
    for (const auto& [files, cause] : std::vector<std::pair<std::string, std::string>>{
             {"{front: 'a{id}'}", "each camera needs"},
             {"{front: 'a*.bmp', back: 'b*.bmp'}", "needs {id}"},
             {"{front: 'a{n}', back: 'b{n}'}", "only {id}"},
             {"{front: '{id}', back: '{id}'}", "are the same"},
             {"{front: '*/a{id}', back: 'b{id}'}", "cannot pair"},
             {"{front: '/in/a{id}', back: '../b{id}'}", "starts inside"},
             {"{front: a{id}.bmp, back: b{id}.bmp}", "single quotes"},
             {"{front: 'a{id}', back: '*{id}'}", "fit both"}}) {
        set("files: " + files);
        const Outcome outcome = on_recording("replay");
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
}

TEST_F(Names, EveryCommandReadsThemAndTheHashAndTheArchiveStayAsTheyWere) {
    put_pair("Mon", 7, 9);
    put_pair("Mon", 8, 3);
    folder.write("plain/front/1.bmp", stone_file(9));
    folder.write("plain/back/1.bmp", stone_file(9));
    const std::string hash = on_recording("replay", {}, "plain").lines().at(0).at("recipe_hash");
    set(by_day);
    EXPECT_EQ(on_recording("replay", {}, "plain").lines().at(0).at("recipe_hash"), hash);
    EXPECT_THAT(on_recording("explain", {"Mon_7", "--out", folder / "why.png"}).out, HasSubstr("sum 180"));
    EXPECT_EQ(on_recording("bench", {"--case", "files,watch", "--seconds", "0.01"}).status, 0);

    start_with(std::string(listening) + ", archive: {every: 1, reserve_mb: 0}");
    EXPECT_THAT(briefs(on_recording("send", {"--connect", lane_status().at("source")}).lines()),
                UnorderedElementsAre("7 accept 180", "8 reject 60"));
    await("the archive", [&] { return fs::exists(folder / "state/archive/main" / hash / "recipe.yaml"); });
    stop();
    const Path archive = folder / "state/archive/main" / hash;
    EXPECT_THAT(content_of(archive / "recipe.yaml"), Not(HasSubstr("files")));
    set("files: {front: 'front/*_{id}', back: 'back/*_{id}'}");
    EXPECT_THAT(briefs(on_recording("replay", {}, archive).lines()),
                ElementsAre("1_7 accept 180", "2_8 reject 60"));
}

class WatchedNames : public Names, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Both, WatchedNames,
                         testing::Values("watch: in", "watch: in, poll: true, settle_ms: 20"));

TEST_P(WatchedNames, EachPairIsJudgedOnceInOldAndNewFoldersAndAcrossRestarts) {
    set(by_day);
    put_pair("Mon", 7, 2);
    start_with(GetParam());
    Client client = subscriber();
    EXPECT_EQ(brief(client.next()), "Mon_7 reject 40");
    put_pair("Tue", 7, 9);
    const Json live = client.next();
    EXPECT_EQ(brief(live), "Tue_7 accept 180");
    EXPECT_FALSE(live.contains("late"));
    put_pair("Mon", 8, 3);
    EXPECT_EQ(brief(client.next()), "Mon_8 reject 60");
    EXPECT_THAT(alarms_raised(), IsEmpty());
    stop();

    start_with(GetParam() + std::string(", after: move"));
    put_pair("Wed", 1, 4);
    EXPECT_EQ(brief(subscriber().next(4).back()), "Wed_1 reject 80");
    await("the files to be moved", [&] {
        return std::ranges::all_of(Words{"Mon", "Tue", "Wed"},
                                   [&](const auto& day) { return fs::is_empty(folder / "in" / day); });
    });
    EXPECT_EQ(journal().size(), 4);
    EXPECT_THAT(briefs(on_recording("replay", {}, "in/done").lines()),
                ElementsAre("Mon_7 reject 40", "Mon_8 reject 60", "Tue_7 accept 180", "Wed_1 reject 80"));
}

TEST_P(WatchedNames, AFolderOfOldFilesThatIsMovedInIsLate) {
    set(by_day);
    start_with(GetParam() + std::string(", deadline_ms: 300, after: delete"));
    for (const char* name : {"old/cam1_1.bmp", "old/cam2_1.bmp"}) folder.write(name, stone_file(9));
    const auto written = Clock::now();
    await("the files to age", [&] { return Clock::now() > written + 1s; });
    fs::rename(folder / "old", folder / "in/Mon");
    const Json result = subscriber().next();
    EXPECT_TRUE(result.contains("late") || brief(result) == "Mon_1 overloaded") << result;
    await("the files to be deleted", [&] { return fs::is_empty(folder / "in/Mon"); });
}

TEST_P(WatchedNames, AnAlarmShowsIgnoredPicturesAndTheSettingThatTakesThem) {
    start_with(GetParam());
    put_pair("2027-01-04", 7, 9);
    const std::string message = alarm("files_ignored");
    EXPECT_THAT(message, HasSubstr("2027-01-04/cam1_0007.bmp"));
    await("both cameras' files to be seen",
          [&] { return alarm("files_ignored").find("\"files: ") != std::string::npos; });
    set(setting_in(alarm("files_ignored")));
    daemon->signal(SIGHUP);
    EXPECT_THAT(alarm("recipe_rejected"), HasSubstr("needs a restart"));
    stop();
    start();
    EXPECT_EQ(brief(subscriber().next()), "2027-01-04_7 accept 180");
    put("2027-01-04/cam3_7.bmp");
    EXPECT_THAT(alarm("files_ignored"), HasSubstr("cam3_7.bmp"));
    fs::remove(folder / "in/2027-01-04/cam3_7.bmp");
    await_alarm("files_ignored", false);
}

TEST_F(Names, AnAlarmShowsNamesThatDoNotPairAndAPatternKeepsTheLedger) {
    start_with(watching);
    put("front/40000001_1.bmp");
    put("back/40000002_1.bmp");
    const std::string message = alarm("names_unpaired");
    EXPECT_EQ(setting_in(message), "files: {front: 'front/*_{id}.bmp', back: 'back/*_{id}.bmp'}");
    drop_pair("x_2", 2);
    EXPECT_EQ(brief(subscriber().next()), "x_2 reject 40");
    await_alarm("names_unpaired", false);
    stop();
    set(setting_in(message));
    start();
    EXPECT_EQ(brief(subscriber().next(2).back()), "1 accept 180");
    drop_pair("x_3", 3);
    EXPECT_EQ(brief(subscriber().next(3).back()), "3 reject 60");
}

TEST_F(Names, FilesOnFatAreKnownAfterTheirInodesHaveChanged) {
    configure("watch: in, poll: true, settle_ms: 20");
    const auto judge = [&](int id) {
        drop_pair(std::to_string(id), id + 1);
        EXPECT_EQ(subscriber().next(static_cast<std::size_t>(id)).back().at("frame"), std::to_string(id));
    };
    // The first stamps hold the inode, as those of 0.2.0 do.
    start();
    judge(1);
    stop();
    start(on_volume(MSDOS_SUPER_MAGIC));
    judge(2);
    folder.write("mounts", "1");
    judge(3);
    stop();
    folder.write("mounts", "11");
    start(on_volume(MSDOS_SUPER_MAGIC));
    judge(4);
    EXPECT_EQ(journal().size(), 4);
}

TEST_F(Names, HolesAreNotSoughtOnZfs) {
    constexpr long zfs = 0x2fc12fc1;
    configure(watching);
    for (const long kind : {long{EXT4_SUPER_MAGIC}, zfs}) {
        start(on_volume(kind));
        drop_pair(std::to_string(kind), 2);
        subscriber().next(kind == zfs ? 2 : 1);
        stop();
        EXPECT_EQ(daemon->err().find("SEEK_HOLE") == std::string::npos, kind == zfs);
    }
}

}  // namespace
}  // namespace oresight::test
