#include "service/daemon/camera_config.hpp"

#include "service/base/text.hpp"
#include "service/sources/camera/camera.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;

CameraSettings::Feature read_feature(const std::string& name, Value setting) {
    if (parse_number<unsigned>(name)) {
        setting.refuse("no feature; a comma ends a value here, so write 0.4 for 0,4");
    }
    if (name == "AcquisitionMode" && lower_case(setting.text()) != "continuous") {
        setting.refuse("only Continuous gives a frame for every trigger");
    }
    return {name, setting.text()};
}

CameraSettings read_camera(Value value) {
    CameraSettings camera;
    value.read_keys({
        {"address",
         [&](Value v) {
             camera.address = v.text();
             v.blame([&] { require_camera_address(camera.address); });
         }},
        {"serial", [&](Value v) { camera.serial = v.text(); }},
        // A list of mappings lets a selector and its feature come more than once.
        {"features",
         [&](Value v) {
             for (Value group : v.items()) {
                 for (const auto& [name, setting] : group.entries()) {
                     camera.features.push_back(read_feature(name, setting));
                 }
             }
         }},
    });
    if (camera.address.empty() == camera.serial.empty()) {
        value.refuse("a camera needs either 'address' or 'serial'");
    }
    return camera;
}

}  // namespace

RigSettings read_cameras(Value value) {
    value.blame(require_camera_support);
    RigSettings rig;
    const auto between_two = [&](Value v, double least) {
        if (rig.count == 1) v.refuse("it is for two cameras");
        return v.short_time(least);
    };
    value.read_keys({
        {"front", [&](Value v) { rig.cameras[Side::front] = read_camera(v); }, YamlValue::required},
        {"back",
         [&](Value v) {
             rig.cameras[Side::back] = read_camera(v);
             rig.count = 2;
         }},
        {"back_lag_ms", [&](Value v) { rig.back_lag = between_two(v, -1000); }},
        {"within_ms", [&](Value v) { rig.within = between_two(v, 0.01); }},
    });
    return rig;
}

}  // namespace oresight
