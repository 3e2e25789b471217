#pragma once

#include "service/health/ailment.hpp"
#include "service/health/gauge.hpp"
#include "service/health/probes.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight::health {

using Gauges = Each<Reading, Gauge>;

/// Notices where one camera's colours have left those that the recipe judges by. One thread at a time uses
/// it.
class TintWatch {
public:
    TintWatch() = default;
    TintWatch(const Recipe& recipe, Side side);

    /// These give what shows it and what to check, or nothing.
    std::string greyness(const Look& look, const Gauges& gauges);
    std::string change_of_light(const Gauges& gauges, Reading light_meter);

private:
    bool needs_colour_ = false;
    bool is_corrected_ = false;
    /// Its baseline is of the light that the recipe was taught under, and spans all classes of piece.
    bool is_taught_ = false;
    Streak grey_;
    bool has_changed_ = false;
};

}  // namespace oresight::health
