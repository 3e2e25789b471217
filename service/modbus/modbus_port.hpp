#pragma once

#include "service/modbus/settings.hpp"
#include "service/publish/outlet.hpp"

namespace oresight::modbus {

/// `lanes` has each lane's rules. Throws `Error` where it cannot listen.
std::unique_ptr<Outlet> open_port(const Settings& settings, std::span<const Rules> lanes, Plant& plant);

}  // namespace oresight::modbus
