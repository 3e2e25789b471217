#pragma once

#include "service/publish/outlet.hpp"
#include "service/web/settings.hpp"

namespace oresight::web {

/// Throws `Error` where it cannot listen.
std::unique_ptr<Outlet> open_port(const Settings& settings, Plant& plant);

}  // namespace oresight::web
