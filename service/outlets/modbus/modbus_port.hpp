#pragma once

#include "service/outlets/modbus/settings.hpp"
#include "service/outlets/outlet.hpp"

namespace oresight::modbus {

/// Throws `Error` where it cannot listen.
std::unique_ptr<Outlet> open_port(const Settings& settings, std::size_t lanes, DaemonView& daemon);

}  // namespace oresight::modbus
