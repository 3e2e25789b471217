#pragma once

#include "service/sources/camera/aravis/features.hpp"

namespace oresight::aravis {

/// Throws `CameraUnavailable`. A GigE Vision camera that another program holds opens all the same.
Object<ArvDevice> open_device(const CameraSettings& settings);

[[nodiscard]] bool is_held_by_another(ArvDevice* device);
[[nodiscard]] std::string model_of(const Features& features);
[[nodiscard]] std::string serial_of(const Features& features);

}  // namespace oresight::aravis
