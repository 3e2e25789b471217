#include "tests/cameras/camera_line.hpp"

namespace oresight::test {
namespace {

using testing::HasSubstr;
using CameraSetUp = CameraLine;

TEST_F(CameraSetUp, CheckSaysWhatTheCameraAllows) {
    rig = start_rig(settings);
    const auto check = [this](const std::string& features) {
        configure(with(features));
        return oresight({"check", "--config", config});
    };
    EXPECT_THAT(check("[{Gain: 2}, {Gain: 0xa, PixelFormat: bayerrg12p}]").out,
                HasSubstr("serial sim-back: 96x64 BayerRG12p"));
    EXPECT_THAT(
        check("{Gain: 3}").err,
        HasSubstr("'Gain: 3' cannot be set: the camera allows whole numbers from 0 to 24, in steps of 2"));
    EXPECT_THAT(check("{ExposureTime: 2.5}").err, HasSubstr("the camera allows numbers from 10 to 1000000"));
    EXPECT_THAT(check("{PixelFormat: YUV}").err, HasSubstr("the camera allows BGR8, RGB8, Mono8"));
    const Outcome unknown = check("{Exposure: 200}");
    EXPECT_EQ(unknown.status, 2);
    EXPECT_THAT(unknown.err, HasSubstr("no such feature, but it has ExposureTime"));

    start();
    EXPECT_THAT(message_of("camera_lost"),
                HasSubstr("the front camera at 127.0.0.1: 'Exposure: 200' cannot be set"));
}

TEST_F(CameraSetUp, MistakesInTheConfigurationAreNamed) {
    const auto error_for = [this](const std::string& lane) {
        configure(lane);
        return oresight({"check", "--no-device", "--config", config}).err;
    };
    EXPECT_THAT(error_for("cameras: {front: {address: '127.0.0.1:3956'}}"),
                HasSubstr("an IPv4 address with no port"));
    EXPECT_THAT(error_for("cameras: {front: {serial: 7}, back: {serial: 7}}"),
                HasSubstr("the front camera of the lane 'main' has the same"));
    EXPECT_THAT(error_for("cameras: {front: {serial: 7}}"),
                HasSubstr("it is for 'cameras: 2', and lane main has 1"));
    EXPECT_THAT(error_for(with("{ExposureTime: 200,5}")), HasSubstr("write 0.4 for 0,4"));
    EXPECT_THAT(error_for(with("{AcquisitionMode: SingleFrame}")), HasSubstr("only Continuous"));
    EXPECT_THAT(error_for(both + std::string(", watch: in")), HasSubstr("a lane needs either"));
}

TEST_F(CameraSetUp, TheDaemonStartsWithoutThemAndSetsThemAnewAfterAPowerCut) {
    start_with(with("{PixelFormat: BayerRG8}"), "backend: cpu\nhttp: {listen: '127.0.0.1:0'}");
    EXPECT_EQ(lane_status()["not_ready"], "camera_lost");
    rig = start_rig(settings);
    await("the lane", [this] { return lane_status()["ready"] == true; });

    rig->set_power(front, false);
    EXPECT_THAT(message_of("camera_lost"), HasSubstr("the front camera at 127.0.0.1: it "));
    EXPECT_EQ(lane_status()["not_ready"], "camera_lost");
    rig->set_power(front, true);
    await("the lane", [this] { return lane_status()["ready"] == true; });
    const std::string log = daemon->err();
    const std::string front_is_set = "serial sim-front: 96x64 BayerRG8";
    EXPECT_NE(log.find(front_is_set), log.rfind(front_is_set));
    Client client = subscriber("");
    EXPECT_TRUE(next_verdict(client).contains("sum"));
    await("the metrics", [this] {
        return fetch("http://" + address_of("http") + "/metrics")
                   .body.find(R"(oresight_camera_connected{lane="main",camera="front"} 1)") !=
               std::string::npos;
    });
}

/// Aravis's own program, with none of our code.
class StockCamera : public CameraLine {
protected:
    StockCamera() {
        write_recipe("cameras: 1\n");
        await("the camera", [] { return oresight({"cameras", "127.0.0.1"}).status == 0; });
    }

    Process camera{{"arv-fake-gv-camera-0.8", "--interface", "127.0.0.1", "--serial", "40000002"}};
};

TEST_F(StockCamera, IsListedAndFoundByItsSerialNumber) {
    const Json listed = oresight({"cameras"}).lines().at(0);
    EXPECT_EQ(listed.at("serial"), "40000002");
    EXPECT_THAT(listed.at("formats").get<Words>(), testing::Contains("BayerRG8"));

    start_with(
        "cameras: {front: {serial: 40000002, features: {Width: 128, Height: 64, PixelFormat: BayerRG8, "
        "ExposureTime: 9000}}}");
    Client client = subscriber();
    EXPECT_EQ(next_verdict(client).at("decision"), "reject");
    EXPECT_THAT(daemon->err(), HasSubstr("Aravis Fake, serial 40000002: 128x64 BayerRG8"));
}

TEST_F(StockCamera, IsHeldByOneProgramAndFreeAgainAfterItsKill) {
    start_with("cameras: {front: {address: 127.0.0.1, features: {Width: 128, Height: 64}}}");
    await("the lane", [this] { return lane_status()["ready"] == true; });
    const Outcome checked = oresight({"check", "--config", config});
    EXPECT_EQ(checked.status, 1);
    EXPECT_THAT(checked.out, HasSubstr("another program holds it"));
    EXPECT_THAT(alarms_raised(), testing::Not(testing::Contains("camera_lost")));

    stop(SIGKILL);
    start();
    Client client = subscriber("");
    EXPECT_TRUE(next_verdict(client).contains("span"));
}

}  // namespace
}  // namespace oresight::test
