#pragma once

#include "service/outlets/mqtt/settings.hpp"
#include "service/outlets/outlet.hpp"

namespace oresight::mqtt {

/// Sends each result to the broker at least once and in order, catching up from the journal after a break.
/// Throws `Error` only for a file that it cannot read; a broker that is away is an alarm.
std::unique_ptr<Outlet> open_publisher(const Settings& settings, DaemonView& daemon);

}  // namespace oresight::mqtt
