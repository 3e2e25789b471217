#pragma once

#include "service/base/files.hpp"

namespace oresight {

/// Runs the daemon until SIGTERM or SIGINT, reloads on SIGHUP, and reports to systemd where that listens.
/// Call it on the main thread, before starting any other.
void run_daemon(const Path& config_file);

}  // namespace oresight
