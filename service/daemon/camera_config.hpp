#pragma once

#include "service/base/yaml.hpp"
#include "service/sources/camera/settings.hpp"

namespace oresight {

/// A lane's `cameras`.
RigSettings read_cameras(const YamlValue& value);

}  // namespace oresight
