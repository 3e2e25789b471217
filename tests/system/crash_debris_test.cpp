#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;

/// The files and folders below `root`.
std::set<std::string> tree_of(const Path& root) {
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
        names.insert(entry.path().lexically_relative(root));
    }
    return names;
}

/// What a recording of the stone recipe holds with these whole pairs.
std::set<std::string> recording_of(const Words& pairs) {
    std::set<std::string> names{"back", "cube.csv", "front", "recipe.yaml", "results"};
    for (const std::string& pair : pairs) {
        names.insert({"front/" + pair + ".bmp", "back/" + pair + ".bmp", "results/" + pair + ".json"});
    }
    return names;
}

class CrashDebris : public Line {
protected:
    void start_archiving() {
        start_with("listen: '127.0.0.1:0', archive: {every: 1, quota_mb: 1, reserve_mb: 0}");
    }
    void await_count(const std::string& key, int pairs) {
        await("the archive", [&] { return lane_status().at("archive").at(key) >= pairs; });
    }
    Path recording() const { return fs::directory_iterator(archive)->path(); }
    void limit_file_size(rlim_t bytes) {
        const rlimit limit{bytes, RLIM_INFINITY};
        ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
    }

    const Path archive = folder / "state/archive/main";
};

TEST_F(CrashDebris, KillsUnderLoadLeaveOnlyWholePairs) {
    std::uint64_t id = 0;
    for (int kills = 0; kills < 30; ++kills) {
        start_archiving();
        const std::jthread camera([&id, client = sender()] {
            error_from([&] {
                while (true) client.send_pair(++id, 9);
            });
        });
        await_count("saved", 5);
        stop(SIGKILL);
    }
    start_archiving();
    stop();

    Words pairs;
    for (const Path result : tree_of(recording() / "results")) pairs.push_back(result.stem());
    EXPECT_GT(pairs.size(), 10);
    EXPECT_EQ(tree_of(recording()), recording_of(pairs));
}

TEST_F(CrashDebris, AStartRemovesWhatAnOlderReleaseLeftAndKeepsAllThatIsWhole) {
    create_directories(archive);
    fs::copy(SOURCE_FOLDER "/tests/fixtures/0.2.0/state/archive/files", archive, fs::copy_options::recursive);
    const Path old = recording();
    const std::string verdict = content_of(old / "results/4_4.json");
    folder.write(old / "results/9_a.b.json", R"({"decision":"fault","error":"unreadable"})");
    folder.write(old / "front/notes.txt", "an operator's");
    folder.write(archive / "to-show/front/1_1.bmp", "an operator's");
    for (const char* file : {"cube.csv", "recipe.yaml", "front/3_3.png", "results/3_3.json"}) {
        folder.write(archive / "0000000000000001" / file, verdict);  // of a lane with one camera
    }
    const auto whole = tree_of(archive);

    for (const char* file : {"front/10_1.bmp", "front/11_1.bmp", "back/11_1.bmp", "back/.12_1.bmp.part",
                             "results/.11_1.json.part", ".recipe.yaml.part", "back/1_1.bmp",
                             "results/1_1.json", "results/2_1.json", "front/4_other.bmp"}) {
        folder.write(old / file, verdict);
    }
    folder.write(old / "results/5_1.json", content_of(old / "results/8_7.json"));
    folder.write(archive / "0000000000000002/cube.csv", stone_cube);
    folder.write(archive / "0000000000000002/.mask.png.part", "half");
    folder.write(archive / "0000000000000003/recipe.yaml", stone_recipe);
    start_archiving();
    stop();
    EXPECT_EQ(tree_of(archive), whole);
}

TEST_F(CrashDebris, AFailedSaveLeavesNothing) {
    start_archiving();
    Client client = sender();
    limit_file_size(40);  // enough for the cube, and not for the recipe
    client.send_pair(1, 9);
    await_count("dropped", 1);
    EXPECT_THAT(tree_of(archive), ElementsAre());

    limit_file_size(8192);  // enough for a PNG, and not for a BMP
    client.send_frame({.format = 2, .id = 2}, stone_file(9, ".png"));
    client.send_stone(2, back, 9);
    await_count("dropped", 2);
    limit_file_size(RLIM_INFINITY);
    client.send_pair(3, 9);
    await_count("saved", 1);
    EXPECT_EQ(tree_of(recording()), recording_of({"3_3"}));
}

// Which frames a fault had cannot always be told from its result, so only this order makes a kill safe.
TEST_F(CrashDebris, AResultIsRemovedBeforeItsFrames) {
    start_archiving();
    Client client = sender();
    client.send_pair(1, 9);
    await_count("saved", 1);
    const FileDescriptor removals(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    for (const char* kind : {"front", "back", "results"}) {
        inotify_add_watch(removals.get(), (recording() / kind).c_str(), IN_DELETE);
    }
    for (std::uint64_t id = 2; id <= 40; ++id) client.send_pair(id, 9);
    await_count("saved", 40);

    std::array<char, sizeof(inotify_event) + 256> events{};
    ASSERT_GT(read(removals.get(), events.data(), events.size()), 0);
    EXPECT_STREQ(&events[sizeof(inotify_event)], "1_1.json");
}

}  // namespace
}  // namespace oresight::test
