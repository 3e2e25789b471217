#include "service/taught/shade.hpp"

#include <cmath>

namespace oresight {

const ShadeScales& ShadeScales::get() {
    static const ShadeScales scales;
    return scales;
}

// Taught models are in these units, so a change needs a new version of their file.
ShadeScales::ShadeScales() {
    // Near black, a level is mostly the sensor's noise.
    constexpr double pedestal = 8;
    const auto as_byte = [](double value) {
        return static_cast<std::uint8_t>(std::clamp(std::round(value), 0.0, 255.0));
    };
    for (std::size_t level = 0; level < 256; ++level) {
        const double green = static_cast<double>(level) + pedestal;
        brightnesses_[level] = as_byte(15.7 * std::sqrt(green));
        grains_[level] = as_byte(36 * std::log2(1 + static_cast<double>(level) / 2));
        for (std::size_t other = 0; other < 256; ++other) {
            const double tint = std::log((static_cast<double>(other) + pedestal) / green);
            tints_[level][other] = as_byte(128 + 34 * std::asinh(6 * tint));
        }
    }
}

}  // namespace oresight
