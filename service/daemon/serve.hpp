#pragma once

#include "service/base/files.hpp"

namespace oresight {

/// Runs the daemon until SIGTERM or SIGINT, reloads on SIGHUP, and reports to systemd where that listens.
/// Call it before any thread exists, so that all of them inherit its signal mask.
void run_daemon(const Path& config_file);

}  // namespace oresight
