#include "service/health/tint_watch.hpp"

namespace oresight::health {
namespace {

constexpr double clearly_coloured = 0.2;

bool lists_no_grey(const ColourCube& cube) {
    for (int level = 0; level < 256; ++level) {
        const auto each = static_cast<std::uint8_t>(level);
        if (cube.contains({each, each, each})) return false;
    }
    return true;
}

}  // namespace

// Of two cameras, the front one may be a grey one that only finds the stones.
TintWatch::TintWatch(const Recipe& recipe, Side side)
    : needs_colour_(!recipe.has_classifier() && side == sides_of(recipe.cameras).back() &&
                    recipe.decoding_for(side).single_channel != SingleChannel::grey &&
                    lists_no_grey(recipe.model->cube)),
      is_corrected_(recipe.corrects_light(side)),
      is_taught_(recipe.baseline[side][Reading::red_tint] || recipe.baseline[side][Reading::piece_red_tint]) {
}

std::string TintWatch::greyness(const Look& look, const Gauges& gauges) {
    const std::optional<double> share = look.readings[Reading::colour];
    needs_colour_ = needs_colour_ || gauges[Reading::colour].usual().value_or(Range()).low > clearly_coloured;
    const bool is_grey = share ? grey_.note(needs_colour_ && *share == 0, 5, 3) : grey_.is_on();
    return is_grey ? "sends grey pictures, and the recipe sorts by colour; check its pixel format" : "";
}

// Pieces change with the feed, so they count only where nothing else is lit, and have more room.
std::string TintWatch::change_of_light(const Gauges& gauges, Reading light_meter) {
    using enum Reading;
    if (is_corrected_) return "";
    const bool is_steady = gauges[red_tint].usual().has_value();
    std::vector<std::pair<Reading, double>> margins;
    if (is_steady) margins = {{red_tint, 0.035}, {blue_tint, 0.035}};
    if (is_taught_ && !is_steady) margins = {{piece_red_tint, 0.06}, {piece_blue_tint, 0.06}};
    if (is_taught_) margins.emplace_back(light_meter, light_meter == pieces ? 0.25 : 0.15);
    for (const auto& [reading, margin] : margins) {
        const Gauge& gauge = gauges[reading];
        if (!gauge.now() || !gauge.usual()) continue;
        // An alarm that stands ends only halfway back to the baseline.
        const double room = 1 + margin / (has_changed_ ? 2 : 1);
        if (*gauge.now() * room >= gauge.usual()->low && *gauge.now() <= gauge.usual()->high * room) continue;
        has_changed_ = true;
        return fmt::format(
            "sees another light than the recipe is for ({}); check its lamp, window and white balance, or "
            "teach again with a lit reference in view",
            gauge.comparison(reading));
    }
    has_changed_ = false;
    return "";
}

}  // namespace oresight::health
