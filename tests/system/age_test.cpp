// Nothing that is too old fires the ejector, and nothing old keeps a live verdict from it.
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <opencv2/core.hpp>

#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

using testing::Each;
using testing::Field;

/// Too little ore, so that its verdict ejects.
constexpr int waste = 2;

class Age : public Line {
protected:
    void start_lane(const std::string& source, const std::string& keys = patient_plc) {
        start_with(source + ", health: {ignore: camera_frozen}, " + keys, with_modbus);
    }

    /// Version 2, which states the time of exposure.
    static std::string timed_header(std::uint64_t id, Side side, WallTime exposure) {
        FrameHeader header = stone_header(id, side, true);
        header.version = 2;
        const std::int64_t microseconds = exposure.time_since_epoch().count();
        return text_of(header).substr(0, 32).append(reinterpret_cast<const char*>(&microseconds),
                                                    sizeof microseconds);
    }

    static Json judge_exposed_at(Client& cameras, std::uint64_t id, WallTime exposure) {
        std::string both;
        for (const Side side : both_sides) both += timed_header(id, side, exposure) + stone_pixels(waste);
        cameras.write(both);
        return cameras.next();
    }

    /// Few bytes to send, and much work to decode.
    static std::string full_size_png() {
        cv::Mat3b frame(1456, 1936, cv::Vec3b(4, 4, 4));
        frame(cv::Rect(500, 400, 700, 500)) = cv::Vec3b(70, 40, 50);
        return encode(".png", {frame.cols, frame.rows}, CV_8UC3, frame.data);
    }

    static void send_files(const Client& cameras, std::uint64_t id, const std::string& file) {
        for (const std::uint8_t side : {std::uint8_t{0}, std::uint8_t{1}}) {
            cameras.send_frame({.side = side, .format = 2, .id = id}, file);
        }
    }
};

TEST_F(Age, OverloadShedsOldFramesAndLiveOnesAreStillJudged) {
    constexpr auto limit = 2000ms;
    start_lane(listening, fmt::format("deadline_ms: {}, {}", limit.count(), patient_plc));
    const PollingPlc plc(address_of("modbus"));
    const Client cameras = sender();
    const std::string png = full_size_png();
    std::vector<Clock::time_point> sent;
    const auto flood_until = [&](const std::string& what, const std::function<bool()>& condition) {
        await(what, [&] {
            // The pace rises until it is too much for any machine.
            for (std::size_t count = 0; count <= sent.size() / 1000; ++count) {
                send_files(cameras, sent.size(), png);
                sent.push_back(Clock::now());
            }
            return condition();
        });
    };
    flood_until("the alarm overloaded", [&] { return has_alarm("overloaded"); });
    flood_until("later stones to be ejected", [&, first = sent.size()] {
        return std::ranges::count_if(plc.taken(), [&](const Reading& taken) {
                   return taken.eject && taken.trigger >= first;
               }) >= 5;
    });
    await("a result for each pair", [&] { return lane_status().at("pairs") >= sent.size(); });

    const Json lane = lane_status();
    EXPECT_EQ(lane.at("pairs"), sent.size());
    EXPECT_GT(lane.at("fault"), 0);
    EXPECT_EQ(lane.at("faults").value("overloaded", 0), lane.at("fault"));
    await("the fault's code at the PLC", [&] {
        return std::ranges::any_of(plc.taken(), [](const Reading& taken) { return taken.fault_code == 9; });
    });
    for (const Reading& taken : plc.taken()) {
        ASSERT_TRUE(taken.ready) << testing::PrintToString(taken);
        ASSERT_FALSE(taken.eject && taken.time - sent.at(taken.trigger) > 2 * limit)
            << testing::PrintToString(taken);
    }
}

TEST_F(Age, WithNoLimitNothingIsShedAndTheWaitInTheSocketCounts) {
    constexpr std::size_t pairs = 30;
    start_lane(listening, "plc: {max_age_ms: 600000, queue: 1000}");
    const PollingPlc plc(address_of("modbus"));
    const Client cameras = sender();
    // Large frames first, since they make the kernel widen the daemon's buffer.
    const std::string raw(std::size_t{1936} * 1456 * 3, '\4');
    for (const Side side : both_sides) {
        cameras.send_frame(header_for(0, side, {.format = PayloadFormat::bgr8, .size = {1936, 1456}}), raw);
    }
    const std::string png = full_size_png();
    for (std::uint64_t id = 1; id < pairs; ++id) send_files(cameras, id, png);
    await("all to be on the daemon's side", [&] {
        int unsent = 0;
        return ioctl(cameras.descriptor(), SIOCOUTQ, &unsent) == 0 && unsent == 0;
    });
    const auto delivered = Clock::now();

    const std::vector<Reading> taken = plc.await_taken(pairs);
    EXPECT_THAT(taken, Each(Field(&Reading::fault_code, 0)));
    const Reading last = std::ranges::max(taken, {}, &Reading::trigger);
    const auto waited = std::chrono::floor<Milliseconds>(last.time - delivered);
    EXPECT_GE(last.age.count(), waited.count() / 2 - 100) << "it waited for " << waited.count() << " ms";
}

TEST_F(Age, ALoneFramePastThePlcsLimitIsJudgedAndLateEverywhere) {
    folder.write("recipe.yaml", stone_recipe + "cameras: 1"s);
    start_lane(listening, "deadline_ms: 600000, plc: {eject_on: reject, max_age_ms: 300}");
    Client camera = sender();
    camera.write(text_of(stone_header(1, front, true)));
    std::this_thread::sleep_for(1s);  // the sender's stall
    camera.write(stone_pixels(waste));
    const Json result = camera.next();
    EXPECT_EQ(brief(result), "1 reject 20");
    EXPECT_TRUE(result.contains("late"));
}

TEST_F(Age, AStatedExposureTimeCounts) {
    start_lane(listening);
    Client cameras = sender();
    PlcLink plc(address_of("modbus"));
    std::uint64_t id = 0;
    for (const auto& [exposure, age] : {std::pair<WallTime, Milliseconds>{WallTime(), 0s},
                                        {wall_now() - 1min, 1min},
                                        {wall_now() - 1h, 1h},
                                        {wall_now() + 1h, 0s}}) {
        SCOPED_TRACE(to_iso(exposure));
        const Json result = judge_exposed_at(cameras, ++id, exposure);
        ASSERT_EQ(brief(result), fmt::format("{} reject 40", id));
        const Reading taken = plc.take();
        EXPECT_EQ(result.contains("late"), age == 1h);
        EXPECT_EQ(taken.late, age == 1h);
        EXPECT_EQ(taken.eject, age != 1h);
        EXPECT_TRUE(age - 1s < taken.age && taken.age < age + 50s) << taken.age.count();
    }
}

TEST_F(Age, AnExposureTimeInTheFutureBuysNoTime) {
    folder.write("recipe.yaml", stone_recipe + "cameras: 1"s);
    start_lane(listening, "deadline_ms: 300");
    Client camera = sender();
    camera.write(timed_header(1, front, wall_now() + 1h));
    std::this_thread::sleep_for(1s);  // the sender's stall
    camera.write(stone_pixels(waste));
    const Json result = camera.next();
    EXPECT_EQ(brief(result), "1 reject 20");
    EXPECT_TRUE(result.contains("late"));
}

TEST_F(Age, TenLateResultsInARowAreAnAlarm) {
    start_lane(listening);
    Client cameras = sender();
    for (std::uint64_t id = 1; id <= 10; ++id) {
        EXPECT_FALSE(has_alarm("results_late"));
        const Json result = judge_exposed_at(cameras, id, wall_now() - 1h);
        ASSERT_TRUE(result.contains("late")) << result;
    }
    await_alarm("results_late");
}

TEST_F(Age, FilesThatWaitedForAStartDisplaceNoLiveVerdict) {
    constexpr std::size_t waiting = 3000;
    constexpr std::size_t live = 14;
    const std::string png = stone_file(waste, ".png");
    for (std::size_t id = 1; id <= waiting; ++id) {
        for (const Side side : both_sides) folder.write(fmt::format("in/{}/{}.png", name_of(side), id), png);
    }
    start_lane(watching, "plc: {eject_on: reject, max_age_ms: 600000}");
    for (std::size_t id = waiting + 1; id <= waiting + live; ++id) drop_pair(std::to_string(id), waste);
    await("every result", [&] { return lane_status().at("pairs") == waiting + live; });

    // The PLC reads only now, so the live verdicts had to outlast all the others in the queue.
    PlcLink plc(address_of("modbus"));
    for (std::size_t count = 0; count < live; ++count) {
        const Reading taken = plc.take();
        ASSERT_TRUE(taken.trigger > waiting && taken.eject) << testing::PrintToString(taken);
    }
    const Reading rest = plc.read();
    EXPECT_FALSE(rest.eject);
    EXPECT_EQ(rest.missed, 0);
    EXPECT_THAT(alarms_raised(), testing::Not(testing::Contains("plc_too_slow")));
}

TEST_F(Age, JudgedFilesThatAreTouchedDoNotFireAgain) {
    start_lane(watching + ", settle_ms: 1"s);
    const PollingPlc plc(address_of("modbus"));
    drop_pair("1", waste);
    ASSERT_TRUE(plc.await_taken(1).front().eject);
    std::this_thread::sleep_for(20ms);  // file times are coarse
    ASSERT_EQ(run({"touch", "-m", folder / "in/front/1.bmp", folder / "in/back/1.bmp"}).status, 0);

    // Whatever the touch gives has come by the time that these have.
    for (std::uint64_t id = 2; id <= 10; ++id) {
        drop_pair(std::to_string(id), waste);
        await("its verdict",
              [&] { return std::ranges::max(plc.taken(), {}, &Reading::trigger).trigger == id; });
    }
    EXPECT_EQ(std::ranges::count_if(plc.taken(),
                                    [](const Reading& taken) { return taken.trigger == 1 && taken.eject; }),
              1);
}

TEST_F(Age, OldFilesThatAreMovedInAreLate) {
    start_lane(watching);
    PlcLink plc(address_of("modbus"));
    Client client = subscriber();
    for (int id = 1; id <= 10; ++id) {
        for (const Side side : both_sides) {
            const Path file = folder.write("elsewhere.bmp", stone_file(waste));
            last_write_time(file, last_write_time(file) - 1h);
            rename(file, folder / fmt::format("in/{}/{}.bmp", name_of(side), id));
        }
        const Json result = client.next();
        EXPECT_EQ(brief(result), fmt::format("{} reject 40", id));
        EXPECT_FALSE(plc.take().eject);
        ASSERT_TRUE(result.contains("late"));
    }
    await_alarm("files_too_old");
}

TEST_F(Age, ALostFramesFaultComesInTimeToEject) {
    start_lane(listening, "pair_timeout_ms: 2000, plc: {eject_on: reject, on_fault: eject}");
    const Client cameras = sender();
    const PollingPlc plc(address_of("modbus"));
    // Half a second is left for the read, which a busy machine may miss once.
    Reading taken;
    for (std::uint64_t id = 1; id <= 3 && !taken.eject; ++id) {
        cameras.send_stone(id, front, ore_of(id));
        taken = plc.await_taken(id).back();
        EXPECT_EQ(taken.fault_code, 2);
    }
    EXPECT_TRUE(taken.eject) << testing::PrintToString(taken);
}

class LateReads : public Age {
protected:
    void expect_one_after(const std::function<void(PlcLink& plc)>& early_read) {
        start_lane(listening, "deadline_ms: 2000, "s + patient_plc);
        PlcLink plc(address_of("modbus"));
        Client cameras = sender();
        cameras.send_pair(1, waste, true);
        ASSERT_FALSE(cameras.next().contains("late"));
        early_read(plc);
        std::this_thread::sleep_for(2001ms);  // the PLC's stall

        const Reading taken = plc.take();
        EXPECT_TRUE(taken.late && !taken.eject) << testing::PrintToString(taken);
        EXPECT_EQ(plc.read().read_late, 1);
        EXPECT_EQ(lane_status().at("plc_late"), 1);
        EXPECT_TRUE(has_alarm("plc_too_slow"));
    }
};

TEST_F(LateReads, AreCountedThoughADisplayReadInTime) {
    std::optional<PlcLink> display;
    expect_one_after(
        [&](PlcLink&) { EXPECT_TRUE(display.emplace(address_of("modbus")).await_offer().eject); });
}

TEST_F(LateReads, AreCountedThoughTheHeartbeatWasReadInTime) {
    expect_one_after([](PlcLink& plc) { EXPECT_TRUE(plc.read(0, 4).ready); });
}

}  // namespace
}  // namespace oresight::test
