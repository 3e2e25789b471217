#pragma once

#include "service/base/yaml.hpp"
#include "service/daemon/config.hpp"

/// The parts of the configuration that are about ports and the plant's systems.
namespace oresight {

/// The keys that every port has.
std::vector<YamlValue::Key> port_keys(PortSettings& port);

web::Settings read_http(const YamlValue& value);
modbus::Settings read_modbus(const YamlValue& value);
mqtt::Settings read_mqtt(const YamlValue& value);
void read_plc(const YamlValue& value, LaneConfig& lane);

}  // namespace oresight
