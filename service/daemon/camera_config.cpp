#include "service/daemon/camera_config.hpp"

#include <arpa/inet.h>

#include "service/sources/camera/camera.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;

CameraSettings read_camera(Value value) {
    CameraSettings camera;
    value.read_keys({
        {"address",
         [&](Value v) {
             camera.address = v.text();
             in_addr parsed{};
             if (inet_pton(AF_INET, camera.address.c_str(), &parsed) != 1) {
                 v.refuse("give an IPv4 address with no port, as in 192.168.20.11");
             }
         }},
        {"serial", [&](Value v) { camera.serial = v.text(); }},
        // A list of mappings lets a selector and its feature come more than once.
        {"features",
         [&](Value v) {
             for (Value group : v.items()) {
                 for (const auto& [name, setting] : group.entries()) {
                     camera.features.push_back({name, setting.text()});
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
        return to_ticks(Seconds(v.number(least, 1000) / 1000));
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
