#pragma once

#include "service/outlets/modbus/settings.hpp"
#include "service/outlets/outlet.hpp"

namespace oresight::modbus {

/// `lanes` has each lane's rules. Throws `Error` where it cannot listen.
std::unique_ptr<Outlet> open_port(const Settings& settings, std::span<const Rules> lanes, DaemonView& daemon);

}  // namespace oresight::modbus
