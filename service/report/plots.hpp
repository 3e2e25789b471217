#pragma once

#include "service/report/tradeoff.hpp"

namespace oresight::report {

/// What one piece measured.
struct Measured {
    double value = 0;
    bool is_bad = false;
};

/// Each is an HTML figure, whose caption is HTML. The bad pieces stand hatched on top of the others, and no
/// bar reaches across a limit.
std::string histogram(const std::string& caption, std::span<const Measured> pieces, const Limit& limit,
                      bool is_whole);
std::string yield_plot(const std::string& caption, const YieldCurve& curve, double limit);

}  // namespace oresight::report
