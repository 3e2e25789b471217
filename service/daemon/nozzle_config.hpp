#pragma once

#include "service/base/yaml.hpp"
#include "service/daemon/config.hpp"
#include "service/recipe/recipe.hpp"

/// The parts of the configuration that are about a lane's nozzles.
namespace oresight {

Geometry read_geometry(const YamlValue& value);
eject::NozzleSettings read_nozzles(const YamlValue& value);

/// Throws `Error` where the lane's nozzles could never act on that recipe's verdicts.
void require_fit_for_nozzles(const LaneConfig& lane, const Recipe& recipe);

}  // namespace oresight
