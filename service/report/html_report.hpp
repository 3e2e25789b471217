#pragma once

#include "service/report/tradeoff.hpp"

namespace oresight::report {

/// One HTML page that needs nothing beside it.
std::string html_report(std::span<const Replayed> pairs, const Recipe& recipe);

}  // namespace oresight::report
