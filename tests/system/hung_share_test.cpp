// A watched share that hangs stops only its own lane.
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/system/plant_systems.hpp"
#include "tests/system/slow_folder.hpp"

namespace oresight::test {
namespace {

/// Counts the messages that feed systemd's watchdog. It reads all the time, since a full socket blocks its
/// sender.
class Watchdog {
public:
    explicit Watchdog(const Path& name) {
        sockaddr_un address{AF_UNIX, {}};
        name.string().copy(address.sun_path, sizeof address.sun_path - 1);
        EXPECT_EQ(bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
        thread_ = std::jthread([this](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                std::array<char, 1000> message{};
                if (recv(socket_.get(), message.data(), message.size() - 1, MSG_DONTWAIT) < 0) {
                    std::this_thread::sleep_for(10ms);
                }
                if (std::string_view(message.data()).find("WATCHDOG=1") != std::string_view::npos) ++feeds_;
            }
        });
    }

    void await_feeds(int count) const {
        await("the watchdog to be fed", [this, wanted = feeds_ + count] { return feeds_ >= wanted; });
    }

private:
    FileDescriptor socket_{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    std::atomic<int> feeds_ = 0;
    std::jthread thread_;
};

class HungShare : public Line {
protected:
    void TearDown() override {
        share.heal();
        Line::TearDown();
    }

    void start_lanes() {
        write_file(config,
                   fmt::format("{0}\nresults: {{{1}}}\nlanes:\n"
                               "- {{name: share, recipe: recipe.yaml, watch: share, poll: true, {2}}}\n"
                               "- {{name: local, recipe: recipe.yaml, watch: in, {2}}}\n"
                               "- {{name: stream, recipe: recipe.yaml, {1}, {2}}}\n",
                               with_modbus, listening, patient_plc));
        for (const char* side : {"front", "back"}) create_directories(folder / "share" / side);
        Words environment = share.environment();
        environment.insert(environment.end(),
                           {"NOTIFY_SOCKET=" + (folder / "notify").string(), "WATCHDOG_USEC=1000000"});
        start(environment);
    }

    void drop_on_share(std::uint64_t id) {
        for (const Side side : both_sides) {
            folder.write(fmt::format("share/{}/{}.bmp", name_of(side), id), stone_file(ore_of(id)));
        }
    }

    void expect_only_that_lane_to_stop() {
        await_alarm("folder_unavailable");
        PlcLink plc(address_of("modbus"));
        drop_pair("1", 2);
        sender(2).send_pair(1, 2);
        for (const int lane : {1, 2}) {
            const Reading taken = plc.take(lane);
            EXPECT_TRUE(taken.ready && taken.eject) << testing::PrintToString(taken);
        }
        watchdog.await_feeds(4);
        EXPECT_FALSE(plc.read(0).ready);
        const Json now = status();
        EXPECT_EQ(now.at("lanes").at(0).value("not_ready", ""), "folder_unavailable");
        for (const Json& standing : now.at("alarms")) {
            EXPECT_EQ(standing.value("lane", ""), "share") << standing;
        }
    }

    void expect_recovery() {
        share.heal();
        await_alarm("folder_unavailable", false);
        drop_on_share(20);
        await("a verdict from the share",
              [&] { return brief(Client(results).ask("GET share 20")) == "20 accept 440"; });
        EXPECT_EQ(lane_status().at("ready"), true);
    }

    SlowFolder share{folder / "share"};
    Watchdog watchdog{folder / "notify"};
};

TEST_F(HungShare, StopsOnlyItsLaneUntilItIsBack) {
    start_lanes();
    share.block(calls::all);
    expect_only_that_lane_to_stop();
    expect_recovery();
}

TEST_F(HungShare, StopsOnlyItsLaneWhereFramesWereBeingRead) {
    start_lanes();
    share.block(calls::reads);
    for (std::uint64_t id = 1; id <= 16; ++id) drop_on_share(id);
    share.await_blocked_call();
    share.block(calls::all);
    expect_only_that_lane_to_stop();
    expect_recovery();
}

TEST_F(HungShare, DoesNotKeepTheDaemonFromStarting) {
    share.block(calls::all);
    start_lanes();
    expect_only_that_lane_to_stop();
    expect_recovery();
}

TEST_F(HungShare, DoesNotKeepTheDaemonFromStopping) {
    start_lanes();
    share.block(calls::all);
    share.await_blocked_call();
    EXPECT_EQ(stop(), 0);
    start_lanes();
    EXPECT_EQ(stop(), 0);
}

}  // namespace
}  // namespace oresight::test
