#include <sys/socket.h>

#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

// The addresses of docs/modbus.md.
enum Register {
    ready,
    heartbeat,
    alarm,
    overrun,
    valid,
    ticket,
    eject,
    decision,
    late,
    suspect,
    fault_code,
    has_trigger
};
constexpr int trigger = 12, sum = 22, grade = 32, waiting = 34, recipe = 35, pairs = 36, missed = 50;
constexpr int acknowledge = 60, clear_overrun = 61, select_recipe = 62;

class Modbus : public Line {
protected:
    void start_plc(const std::string& rules, const std::string& lane = "", const std::string& port = "") {
        start_with(fmt::format("{}, {} plc: {{{}}}", listening, lane, rules),
                   fmt::format("backend: cpu\nmodbus: {{listen: '127.0.0.1:0', {}}}", port));
    }
    Plc plc() { return Plc(address_of("modbus")); }

    Json judge(std::uint64_t id, int ore_columns) {
        Client client = sender();
        client.send_pair(id, ore_columns, true);
        return client.next();
    }
    /// Reads the oldest result's block, and acknowledges it.
    std::vector<std::uint64_t> take() {
        auto block = plc().read();
        EXPECT_EQ(plc().write(acknowledge, block[ticket]), "");
        return block;
    }

    /// Both are a function code and its data.
    static std::vector<int> exchange(const Client& client, std::vector<std::uint8_t> request) {
        request.insert(request.begin(),
                       {0x12, 0x34, 0, 0, 0, static_cast<std::uint8_t>(request.size() + 1), 0xff});
        client.send(request);
        std::array<std::uint8_t, 260> reply{};
        if (recv(client.descriptor(), reply.data(), 7, MSG_WAITALL) != 7) return {};
        EXPECT_EQ(reply[0] * 256 + reply[1], 0x1234);
        const int bytes = reply[5] - 1;
        return {reply.begin(), reply.begin() + recv(client.descriptor(), reply.data(),
                                                    static_cast<std::size_t>(bytes), MSG_WAITALL)};
    }

    static constexpr const char* patient = "eject_on: reject, max_age_ms: 600000";
};

TEST_F(Modbus, EachResultWaitsUntilItIsAcknowledged) {
    start_plc(patient);
    EXPECT_THAT(std::vector(plc().read()).at(valid), 0);
    const Json first = judge(0x0102'0304'0506'0708, 9);
    judge(8, 2);

    auto block = plc().read();
    const auto words = [&](int from, std::size_t count) {
        return std::span(block).subspan(static_cast<std::size_t>(from), count);
    };
    EXPECT_THAT(words(alarm, 10), ElementsAre(0, 0, 1, block[ticket], 0, 1, 0, 0, 0, 1));
    EXPECT_EQ(block[ready], 1);
    EXPECT_THAT(words(trigger, 4), ElementsAre(0x0102, 0x0304, 0x0506, 0x0708));
    EXPECT_THAT(words(sum, 6), ElementsAre(0, 180, 0, 90, 0, 90));
    EXPECT_EQ(block[grade] << 16U | block[grade + 1], std::lround(1e6 * first.value("grade", 0.0)));
    EXPECT_EQ(block[waiting], 2);
    EXPECT_THAT(words(pairs, 6), ElementsAre(0, 2, 0, 1, 0, 1));

    // Neither a repeated ticket nor that of a result which nobody has read takes one away.
    for (const std::uint64_t written : {block[ticket], block[ticket], block[ticket] + 1}) {
        plc().write(acknowledge, written);
    }
    block = take();
    EXPECT_THAT(words(eject, 2), ElementsAre(1, 2));
    EXPECT_EQ(block[trigger + 3], 8);
    block = plc().read();
    EXPECT_THAT(words(overrun, 31), testing::Each(0));
    await("a heartbeat", [&] { return plc().read()[heartbeat] != block[heartbeat]; });
}

TEST_F(Modbus, TheLowWordCanComeFirst) {
    start_plc(patient, "", "word_order: low_first");
    judge(0x0102'0304'0506'0708, 9);
    const auto block = plc().read();
    EXPECT_THAT(std::span(block).subspan(trigger, 4), ElementsAre(0x0708, 0x0506, 0x0304, 0x0102));
    EXPECT_THAT(std::span(block).subspan(sum, 2), ElementsAre(180, 0));
}

TEST_F(Modbus, AFullQueueIsFlaggedAndCounted) {
    start_plc(std::string(patient) + ", queue: 2");
    for (std::uint64_t id = 1; id <= 5; ++id) judge(id, 9);
    const auto block = take();
    EXPECT_EQ(block[trigger + 3], 4);
    EXPECT_EQ(block[missed + 1], 3);
    EXPECT_EQ(take()[overrun], 1);
    plc().write(clear_overrun, 1);
    EXPECT_EQ(plc().read()[overrun], 0);
    EXPECT_EQ(lane_status().at("plc_missed"), 3);
    EXPECT_TRUE(has_alarm("plc_too_slow"));
}

TEST_F(Modbus, AnOldResultIsWithdrawn) {
    start_plc("eject_on: reject, max_age_ms: 1500");
    ASSERT_FALSE(judge(1, 2).contains("late"));
    await("the overrun", [&] { return plc().read()[overrun] == 1; });
    EXPECT_EQ(plc().read()[valid], 0);
}

TEST_F(Modbus, AResultThatMissesItsDeadlineWhileItWaitsNoLongerEjects) {
    start_plc(patient, "deadline_ms: 2000,");
    ASSERT_FALSE(judge(1, 2).contains("late"));
    std::this_thread::sleep_for(2001ms);  // the PLC's stall
    const Reading offer = PlcLink(address_of("modbus")).take();
    EXPECT_EQ(offer.decision, "reject");
    EXPECT_TRUE(offer.late);
    EXPECT_FALSE(offer.eject);
    EXPECT_EQ(lane_status().at("plc_late"), 1);
    EXPECT_TRUE(has_alarm("plc_too_slow"));
}

TEST_F(Modbus, FaultsAndSuspectResultsFollowTheirActions) {
    const auto ejections = [&](const std::string& rules) {
        start_plc("max_age_ms: 600000, queue: 3, " + rules);
        Client client = sender();
        for (std::uint64_t id = 1; id <= 30; ++id) judge(id, 9);
        EXPECT_EQ(judge(31, 2).value("suspect", ""), "camera_frozen");
        client.send_stone(32, front, 9, true);
        client.send_frame(stone_header(32, back), "too short");
        while (!client.next().contains("decision")) continue;
        const auto accept = take();
        const auto reject = take();
        const auto fault = take();
        EXPECT_THAT(
            (std::array{accept[ready], accept[alarm], accept[suspect], fault[decision], fault[fault_code]}),
            ElementsAre(0, 1, 1, 4, 6));
        stop();
        return std::array{accept[eject], reject[eject], fault[eject]};
    };
    EXPECT_THAT(ejections(""), ElementsAre(0, 0, 0));
    EXPECT_THAT(ejections("eject_on: reject"), ElementsAre(0, 0, 0));
    EXPECT_THAT(ejections("eject_on: reject, on_suspect: eject"), ElementsAre(1, 1, 0));
    EXPECT_THAT(ejections("eject_on: accept, on_suspect: decide, on_fault: eject"), ElementsAre(1, 0, 1));
}

TEST_F(Modbus, EjectingNeedsARecipeWithLimits) {
    start_plc(patient);
    folder.write("recipe.yaml", "cube: cube.csv");
    daemon->signal(SIGHUP);
    await("the alarm", [&] { return has_alarm("recipe_rejected"); });
    stop();
    for (const char* command : {"serve", "check"}) {
        EXPECT_THAT(oresight({command, "--config", config}).err, HasSubstr("every stone would be accepted"));
    }
}

TEST_F(Modbus, ASelectedRecipeOutlastsReloadsAndRestarts) {
    folder.write("strict.yaml", "cube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 999}");
    folder.write("small.pgm", "P5 2 1 255 \xff\xff");
    folder.write("misfit.yaml", "cube: cube.csv\nmask: small.pgm\naccept: {min_sum: 1}");
    folder.write("larger.yaml", "cube: cube.csv\nframe: {width: 999, height: 999}");
    start_plc("max_age_ms: 600000, recipes: [recipe.yaml, strict.yaml, misfit.yaml, larger.yaml]");
    EXPECT_EQ(plc().read()[recipe], 1);
    EXPECT_EQ(plc().write(select_recipe, 2), "");
    EXPECT_EQ(brief(judge(1, 9)), "1 reject 180");
    for (const unsigned number : {3U, 4U, 5U}) {
        EXPECT_THAT(plc().write(select_recipe, number), HasSubstr("server failure"));
    }
    EXPECT_TRUE(has_alarm("selection_refused"));
    // A PLC that goes on asking for it still gets its acknowledgements through.
    const auto offered = static_cast<std::uint8_t>(plc().read()[ticket]);
    EXPECT_THAT(exchange(Client(address_of("modbus")),
                         {23, 0, valid, 0, 1, 0, acknowledge, 0, 3, 6, 0, offered, 0, 0, 0, 3}),
                ElementsAre(23, 2, 0, 0));
    plc().write(select_recipe, 2);
    EXPECT_FALSE(has_alarm("selection_refused"));

    const std::string good = content_of(config);
    for (const bool is_bad : {true, false}) {
        write_file(config, is_bad ? std::string(good).replace(good.find("recipe.yaml"), 6, "misfit") : good);
        daemon->signal(SIGHUP);
        await("the reload", [&] { return has_alarm("recipe_rejected") == is_bad; });
    }
    EXPECT_EQ(lane_status().at("recipe"), "strict");
    stop(SIGKILL);
    start();
    EXPECT_EQ(plc().read()[recipe], 2);
    EXPECT_EQ(brief(judge(2, 9)), "2 reject 180");

    stop();
    start_plc("");
    EXPECT_THAT(plc().write(select_recipe, 1), HasSubstr("server failure"));
    EXPECT_EQ(lane_status().at("recipe"), "stones");
    EXPECT_FALSE(lane_status().contains("plc_missed"));
}

TEST_F(Modbus, BadRequestsAndBadClientsHarmNobody) {
    start_plc(patient);
    const Client silent(address_of("modbus"));
    const Client halfway(address_of("modbus"));
    halfway.write(std::string(3, '\0'));
    Client stranger(address_of("modbus"));
    stranger.write("GET / HTTP/1.1\r\n\r\n");
    EXPECT_TRUE(stranger.next().is_null());
    const Client deaf(address_of("modbus"));
    const std::array<std::uint8_t, 12> read_all{0, 0, 0, 0, 0, 6, 1, 4, 0, 0, 0, 100};
    EXPECT_THAT(error_from([&] {
                    while (true) deaf.send(read_all);
                }),
                HasSubstr("cannot send"));

    const Client client(address_of("modbus"));
    EXPECT_THAT(exchange(client, {1, 0, 0, 0, 1}), ElementsAre(0x81, 1));
    EXPECT_THAT(exchange(client, {0x2b, 0x0e, 1, 0}), ElementsAre(0xab, 1));
    EXPECT_THAT(exchange(client, {3, 0, 99, 0, 2}), ElementsAre(0x83, 2));
    EXPECT_THAT(exchange(client, {3, 0, 0, 0, 0}), ElementsAre(0x83, 3));
    EXPECT_THAT(exchange(client, {3, 0}), ElementsAre(0x83, 3));
    EXPECT_THAT(exchange(client, {6, 0, eject, 0, 1}), ElementsAre(0x86, 2));
    EXPECT_THAT(exchange(client, {16, 0, acknowledge, 0, 2, 2, 0, 1}), ElementsAre(0x90, 3));

    // One request can acknowledge a result and read the next.
    judge(1, 9);
    judge(2, 2);
    const auto first = static_cast<std::uint8_t>(exchange(client, {3, 0, ticket, 0, 1}).at(3));
    EXPECT_THAT(exchange(client, {23, 0, eject, 0, 2, 0, acknowledge, 0, 3, 6, 0, first, 0, 0, 0, 0}),
                ElementsAre(23, 4, 0, 1, 0, 2));
}

TEST_F(Modbus, AMachineOutsideTheAllowListGetsNothing) {
    start_plc(patient, "", "allow: 192.0.2.1");
    EXPECT_TRUE(Client(address_of("modbus")).next().is_null());
}

}  // namespace
}  // namespace oresight::test
