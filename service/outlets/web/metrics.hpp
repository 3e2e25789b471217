#pragma once

#include "service/outlets/status.hpp"

namespace oresight::web {

/// In Prometheus's text format.
std::string to_metrics(const Status& status);

}  // namespace oresight::web
