#pragma once

#include "service/report/tradeoff.hpp"

namespace oresight::report {

/// One HTML page that needs nothing beside it. `recordings` names those that were replayed.
std::string html_report(std::span<const Replayed> pairs, const Recipe& recipe, const std::string& recordings);

}  // namespace oresight::report
