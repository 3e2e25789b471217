#include "service/simulation/gige/simulated_rig.hpp"
#include "service/sources/camera/camera.hpp"

namespace oresight {

std::unique_ptr<SimulatedRig> start_rig(const SimulatedRig::Settings& /*settings*/) {
    require_camera_support();
    return nullptr;
}

}  // namespace oresight
