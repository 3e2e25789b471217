#include <sys/socket.h>
#include <sys/un.h>

#include <thread>

#include "kernels/host.hpp"
#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

class Operation : public Line {
protected:
    Words faulty_driver(const std::string& mode) {
        return {"OPENCL_LAYERS=" FAULTY_LAYER, "FAULTY_LAYER_MODE=" + folder.write("mode", mode).string()};
    }

    void expect_fall_back_and_recovery(const std::string& mode) {
        configure(listening, "backend: opencl\ndevice_timeout_ms: 500");
        start(faulty_driver("work"));
        Client client = sender();
        const auto backend_of_next_pair = [&] {
            client.send_pair(1, 9, true);
            const Json result = client.next();
            EXPECT_EQ(brief(result), "1 accept 180");
            return result.value("backend", "");
        };
        await("a pair on the device", [&] { return backend_of_next_pair() == "opencl"; });
        folder.write("mode", mode);
        EXPECT_EQ(backend_of_next_pair(), "cpu");
        EXPECT_TRUE(has_alarm("device_lost"));
        folder.write("mode", "work");
        await("the device to return", [&] { return backend_of_next_pair() == "opencl"; });
        EXPECT_FALSE(has_alarm("device_lost"));
        // The daemon must also stop while its device is in that state.
        folder.write("mode", mode);
        EXPECT_EQ(backend_of_next_pair(), "cpu");
    }
};

TEST_F(Operation, OnlyTheThreadsOnAFramesWayTakeRealTimePriority) {
    start_with(listening);
    const auto urgent_threads = [this] {
        return std::ranges::count_if(
            std::filesystem::directory_iterator(fmt::format("/proc/{}/task", daemon->pid())),
            [](const auto& task) {
                return sched_getscheduler(std::stoi(task.path().filename())) ==
                       (SCHED_FIFO | SCHED_RESET_ON_FORK);
            });
    };
    EXPECT_EQ(urgent_threads(), 0);
    const bool is_allowed = run({"chrt", "--fifo", "3", "true"}).status == 0;
    Client client = sender();
    await("the reader and a worker", [&] {
        client.send_pair(1, 9, true);
        EXPECT_EQ(brief(client.next()), "1 accept 180");
        return is_allowed ? urgent_threads() >= 2 : urgent_threads() == 0;
    });
    EXPECT_LE(urgent_threads(), 1 + std::max(usable_cores(), 2));
}

TEST_F(Operation, KernelsAndBuffersSuitAPickyGpu) {
    folder.write("filtered.yaml",
                 content_of(folder / "recipe.yaml") + "\nprefilter: {kind: gaussian, size: 3}\n");
    drop_pair("1", 9);
    for (const char* recipe : {"recipe.yaml", "filtered.yaml"}) {
        const auto replay_on = [&](const char* backend) {
            const Outcome outcome = run({ORESIGHT_PROGRAM, "replay", folder / "in", "--recipe",
                                         folder / recipe, "--format", "jsonl", "--backend", backend},
                                        faulty_driver("picky"));
            EXPECT_THAT(outcome.out, HasSubstr(backend)) << outcome.err;
            return brief(Json::parse(outcome.out));
        };
        EXPECT_EQ(replay_on("opencl"), replay_on("cpu"));
    }
}

TEST_F(Operation, APairIsRedoneOnTheCpuWhenTheDeviceFails) {
    expect_fall_back_and_recovery("fail");
}

TEST_F(Operation, APairIsRedoneOnTheCpuWhenTheDeviceHangs) {
    expect_fall_back_and_recovery("hang");
}

TEST_F(Operation, ADeviceThatMiscountsNeverSeesAFrame) {
    configure(listening, "backend: opencl");
    const Outcome outcome = oresight({"serve", "--config", config}, faulty_driver("lie"));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("failed the self-test"));
    EXPECT_THAT(oresight({"devices"}, faulty_driver("lie")).out,
                HasSubstr("unusable: it failed the self-test"));
}

TEST_F(Operation, ReloadsUnderLoadDropNoPairAndMixNoRecipes) {
    start_with(listening);
    Client client = sender();
    std::uint64_t sent = 0;
    std::atomic<std::uint64_t> received = 0;
    std::jthread camera([&](const std::stop_token& stop) {
        // Left to run ahead of a slow reader, it would pile up more replies than the daemon keeps.
        constexpr std::uint64_t most_ahead = 500;
        while (!stop.stop_requested()) {
            if (sent < received + most_ahead) client.send_pair(sent++, 9, true);
            std::this_thread::yield();
        }
        client.finish_sending();
    });
    const auto next_is = [&](const Json& result, const std::string& name) {
        EXPECT_EQ(brief(result), fmt::format("{} {}", received++,
                                             result.at("recipe") == "other" ? "reject 0" : "accept 180"));
        return result.at("recipe") == name;
    };
    folder.write("other.csv", "r,g,b\n1,1,1\n");
    for (int round = 0; round < 10; ++round) {
        const bool is_other = round % 2 == 0;
        folder.write("recipe.yaml",
                     is_other
                         ? "name: other\ncube: other.csv\npresence: {span_above: 2}\naccept: {min_sum: 1}"
                         : stone_recipe);
        daemon->signal(SIGHUP);
        while (!next_is(client.next(), is_other ? "other" : "stones")) continue;
    }
    camera = {};
    for (Json result = client.next(); !result.is_null(); result = client.next()) next_is(result, "stones");
    EXPECT_EQ(received.load(), sent);
}

TEST_F(Operation, ABadRecipeLeavesTheOldOneRunning) {
    start_with(listening);
    Client client = sender();
    folder.write("small.pgm", "P5 2 1 255 \xff\xff");
    for (const char* mistake : {"acept: 1", "cameras: 1", "mask: small.pgm"}) {
        client.send_pair(1, 9, true);
        EXPECT_EQ(brief(client.next()), "1 accept 180");
        for (const bool is_bad : {true, false}) {
            folder.write("recipe.yaml", std::string(stone_recipe) + (is_bad ? mistake : ""));
            daemon->signal(SIGHUP);
            await("the alarm to follow", [&] { return has_alarm("recipe_rejected") == is_bad; });
        }
    }
    configure("listen: '127.0.0.1:0', deadline_ms: 5");
    daemon->signal(SIGHUP);
    await("the alarm", [&] { return has_alarm("restart_needed"); });
}

TEST_F(Operation, SystemdHearsOfEachStateAndIsNotFedWhileAFrameIsStuck) {
    const FileDescriptor systemd(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{AF_UNIX, {}};
    (folder / "notify").string().copy(address.sun_path, sizeof address.sun_path - 1);
    ASSERT_EQ(bind(systemd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    const auto hear = [&](const std::string& text) {
        std::string message;
        await(text, [&] {
            message.resize(999);
            message.resize(static_cast<std::size_t>(
                std::max<ssize_t>(0, recv(systemd.get(), message.data(), message.size(), MSG_DONTWAIT))));
            return message.find(text) != std::string::npos;
        });
        return message;
    };
    configure(listening, "backend: opencl\ndevice_timeout_ms: 600000");
    Words environment = faulty_driver("work");
    environment.insert(environment.end(),
                       {"NOTIFY_SOCKET=" + (folder / "notify").string(), "WATCHDOG_USEC=400000"});
    start(environment);
    hear("READY=1");
    hear("WATCHDOG=1\nSTATUS=lanes 1, pairs 0");

    folder.write("mode", "hang");
    sender().send_pair(1, 9);
    EXPECT_EQ(hear("stuck"), "STATUS=stuck while inspecting a frame");
    folder.write("mode", "work");
    hear("WATCHDOG=1");
    daemon->signal(SIGHUP);
    hear("RELOADING=1");
    hear("READY=1");
    daemon->signal(SIGTERM);
    hear("STOPPING=1");
}

}  // namespace
}  // namespace oresight::test
