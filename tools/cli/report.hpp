#pragma once

#include "tools/cli/tradeoff.hpp"

namespace oresight::tools {

/// One HTML page that needs nothing beside it.
std::string html_report(std::span<const Replayed> pairs, const Recipe& recipe);

}  // namespace oresight::tools
