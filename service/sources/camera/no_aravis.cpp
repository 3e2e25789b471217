#include "service/sources/camera/camera.hpp"

namespace oresight {

void require_camera_support() {
    throw Error(
        "this oresight was built without Aravis, and so cannot use cameras; install libaravis-dev and "
        "libusb-1.0-0-dev, and build it again");
}

std::unique_ptr<Camera> open_camera(const CameraSettings& /*settings*/) {
    require_camera_support();
    return nullptr;
}

std::vector<FoundCamera> find_cameras(const std::string& /*address*/) {
    require_camera_support();
    return {};
}

}  // namespace oresight
