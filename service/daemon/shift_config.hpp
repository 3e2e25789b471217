#pragma once

#include "service/base/yaml.hpp"
#include "service/shifts/calendar.hpp"

namespace oresight {

/// The configuration's `shifts`.
shifts::Plan read_shifts(const YamlValue& value);

}  // namespace oresight
