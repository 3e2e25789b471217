#include "service/daemon/config.hpp"

#include "tests/support/files.hpp"

namespace oresight::test {
namespace {

TEST(Config, AMistakeIsRefusedWithItsLineAndCause) {
    const std::string lane = "lanes:\n- {name: a, recipe: r.yaml, ";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"backend: cpu", "'lanes' is missing"},
        {"lanes: []", "at least one lane"},
        {"backend: gpu\n" + lane + "watch: in}", "c.yaml:1: backend: 'gpu' is not one of auto, cpu, opencl"},
        {lane + "}", "either 'watch: FOLDER' or 'listen: ADDRESS'"},
        {lane + "watch: in, listen: '127.0.0.1:1'}", "either 'watch"},
        {lane + "watch: in, pair_timeout: 5}", "c.yaml:2: lanes.pair_timeout: unknown key"},
        {lane + "listen: 7451}", "is not an address"},
        {lane + "listen: '0.0.0.0:7451'}", "'allow: ["},
        {lane + "listen: '[::]:7451', allow: []}", "'allow: ["},
        {lane + "listen: '0.0.0.0:7451', allow: [10.0.0.0/33]}", "is not an IP address"},
        {lane + "listen: '127.0.0.1:7450'}", "the results port has the same address"},
        {lane + "listen: '127.0.0.1:7451', after: delete}", "for a lane that watches"},
        {lane + "watch: in, archive: {quota_mb: 5}}", "say what to keep"},
        {lane + "watch: in}\n- {name: a, recipe: r.yaml, watch: other}", "two lanes are named 'a'"},
        {lane + "watch: in}\n- {name: b, recipe: r.yaml, watch: ./in/}",
         "c.yaml:3: lanes: the lane 'a' has the same source"},
        {"lanes: [{name: ../a, recipe: r.yaml, watch: in}]", "no blanks or slashes"},
        {"results: {listen: '192.168.1.5:7450'}\n" + lane + "watch: in}", "'allow: ["},
    };
    const Scratch folder;
    for (const auto& test : cases) {
        EXPECT_THAT(error_from([&] { read_config(folder.write("c.yaml", test.first)); }),
                    HasSubstr(test.second));
    }
}

TEST(Config, DefaultsAreLocalAndKeepFiles) {
    const Scratch folder;
    const Config config =
        read_config(folder.write("c.yaml", "lanes: [{name: a, recipe: r.yaml, watch: in}]"));
    EXPECT_EQ(config.results.address.text(), "127.0.0.1:7450");
    EXPECT_EQ(config.state, folder / "state");
    EXPECT_EQ(std::get<WatchSettings>(config.lanes.at(0).source).after, AfterResult::keep);
}

TEST(Config, AMissingFrameIsFoundInTimeWhereFaultsEject) {
    const auto timeout = [](const std::string& keys) {
        const Scratch folder;
        const Path file =
            folder.write("c.yaml", "modbus: {}\nlanes: [{name: a, recipe: r.yaml, watch: in, " + keys + "}]");
        return read_config(file).lanes.at(0).wait_for_partner().count();
    };
    EXPECT_EQ(timeout("plc: {eject_on: reject}"), 2000);
    EXPECT_EQ(timeout("plc: {eject_on: reject, on_fault: eject}"), 500);
    EXPECT_EQ(timeout("plc: {eject_on: reject, on_fault: eject}, deadline_ms: 40"), 20);
    EXPECT_EQ(timeout("plc: {eject_on: reject, on_fault: eject}, deadline_ms: 40, pair_timeout_ms: 30"), 30);
}

TEST(Network, HoldsTheHostsOfItsPrefix) {
    const auto holds = [](const char* network, const char* host) {
        return Network::parse(network).contains(Network::parse(host));
    };
    EXPECT_TRUE(holds("192.168.4.0/22", "192.168.7.255"));
    EXPECT_FALSE(holds("192.168.4.0/22", "192.168.8.0"));
    EXPECT_TRUE(holds("10.0.0.1", "::ffff:10.0.0.1"));
    EXPECT_TRUE(holds("fd00::/8", "fd12::1"));
    EXPECT_FALSE(holds("0.0.0.0/0", "fd12::1"));
}

}  // namespace
}  // namespace oresight::test
