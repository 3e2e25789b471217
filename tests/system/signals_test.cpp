// The program ends when it is told to, and only then, whatever surrounds it.
#include <fstream>
#include <thread>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

class EarlyThreads : public Line {
protected:
    static constexpr const char* preload = "LD_PRELOAD=" EARLY_THREADS;

    /// This signals the whole process, but the kernel tries the library's thread first, and not only by
    /// chance.
    static void signal_by_way_of_the_library(const Process& process, int number) {
        for (const auto& task :
             std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process.pid()))) {
            std::string name;
            std::ifstream(task.path() / "comm") >> name;
            if (name == "early" && kill(std::stoi(task.path().filename()), number) == 0) return;
        }
        throw Error("the library's threads are gone");
    }
};

TEST_F(EarlyThreads, DoNotLetReloadsKillTheDaemon) {
    configure(listening);
    start({preload});
    for (int count = 0; count < 200; ++count) {
        daemon->signal(SIGHUP);
        std::this_thread::sleep_for(100us);  // so that some come during a reload
    }
    ASSERT_FALSE(daemon->has_ended()) << "status " << daemon->wait();
    folder.write("recipe.yaml", "name: other\ncube: cube.csv");
    signal_by_way_of_the_library(*daemon, SIGHUP);
    await("the reload", [&] { return lane_status().at("recipe") == "other"; });
}

TEST_F(EarlyThreads, DoNotCutAStopShort) {
    configure(listening);
    start({preload});
    signal_by_way_of_the_library(*daemon, SIGTERM);
    EXPECT_EQ(daemon->wait(), 0);
    EXPECT_THAT(daemon->err(), HasSubstr("stopped"));
}

TEST_F(EarlyThreads, DoNotCostARecordingItsSummary) {
    const std::string address = "unix:" + (folder / "frames.sock").string();
    Process recorder({program(), "record", folder / "in", "--listen", address}, {preload});
    await("the recorder", [&] { return recorder.err().find("recording from") != std::string::npos; });
    Client cameras(address);
    cameras.send_pair(1, 9, true);
    cameras.next();
    signal_by_way_of_the_library(recorder, SIGINT);
    EXPECT_EQ(recorder.wait(), 0);
    EXPECT_THAT(recorder.out(), HasSubstr("96x64 BGR8"));
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // these reserve terabytes

class TightMemory : public Line {
protected:
    /// Raises the cap until the daemon has run under several in a row.
    void expect_a_run_or_a_message(const std::string& option, std::size_t first_cap) {
        configure(listening, with_modbus);
        // OpenBLAS, where it is installed, would spin until its threads get their memory.
        const Words environment{"OPENBLAS_NUM_THREADS=1"};
        bool reaches_main = false;
        int refusals = 0;
        int runs_in_a_row = 0;
        for (std::size_t cap = first_cap; runs_in_a_row < 4; cap += cap / 12) {
            ASSERT_LT(cap, 100'000 * megabyte) << "it never ran";
            const std::string limit = fmt::format("{}={}", option, cap);
            // What libraries do before main is beyond the program.
            reaches_main =
                reaches_main ||
                run({"prlimit", "--core=0", limit, program(), "--version"}, environment).status == 0;
            if (!reaches_main) continue;
            Process capped({"prlimit", "--core=0", limit, program(), "serve", "--config", config},
                           environment);
            await("a start or an exit with " + limit, [&] {
                return capped.has_ended() || capped.err().find("results on ") != std::string::npos;
            });
            capped.signal(SIGTERM);
            await("an exit with " + limit, [&] { return capped.has_ended(); });
            if (capped.wait() == 0) {
                ++runs_in_a_row;
                continue;
            }
            ++refusals;
            runs_in_a_row = 0;
            EXPECT_LT(capped.wait(), 128) << limit << ": " << capped.err();
            EXPECT_NE(capped.err(), "") << limit;
        }
        EXPECT_GT(refusals, 0) << "no cap was tight";
    }
};

TEST_F(TightMemory, ACapOnAddressSpaceGivesARunOrAMessage) {
    expect_a_run_or_a_message("--as", 64 * megabyte);
}

TEST_F(TightMemory, ACapOnDataGivesARunOrAMessage) {
    expect_a_run_or_a_message("--data", 8 * megabyte);
}

#endif

}  // namespace
}  // namespace oresight::test
