#pragma once

#include "service/outlets/outlet.hpp"
#include "service/outlets/web/settings.hpp"

namespace oresight::web {

/// Throws `Error` where it cannot listen.
std::unique_ptr<Outlet> open_port(const Settings& settings, DaemonView& daemon);

}  // namespace oresight::web
