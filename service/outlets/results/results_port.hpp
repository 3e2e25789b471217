#pragma once

#include "service/net/address.hpp"
#include "service/outlets/outlet.hpp"

namespace oresight {

/// Throws `Error` where it cannot listen. At its end, subscribers get a moment to take the last results.
std::unique_ptr<Outlet> open_results_port(const PortSettings& port, DaemonView& daemon);

}  // namespace oresight
