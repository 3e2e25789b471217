#include "service/health/light_watch.hpp"

#include <algorithm>
#include <cmath>

namespace oresight::health {
namespace {

using enum Ailment;
using enum Reading;

/// Below this level a reading is mostly the sensor's own offset, which no lamp changes.
constexpr double lit_level = 20;
constexpr double clear_piece_share = 0.01;
constexpr int most_pieces_missed = 16;

}  // namespace

LightWatch::LightWatch(const CameraBaseline& baseline, const Sampling& sampling) : sampling_(sampling) {
    for (const Reading reading : all<Reading>) gauges_[reading] = Gauge(baseline[reading]);
}

bool LightWatch::note(const PresenceView& view, bool other_saw_piece) {
    Probes probes(view);
    const Look look = look_at(view, probes, earlier_);
    earlier_ = std::move(probes);

    const bool is_healthy = std::ranges::all_of(diagnosis_, &std::string::empty);
    for (const Reading reading : all<Reading>) {
        if (const auto value = look.readings[reading]) gauges_[reading].add(*value, is_healthy);
    }
    looks_without_piece_ = look.readings[pieces] ? 0 : looks_without_piece_ + 1;
    pieces_missed_ = look.piece_share > 0 ? 0 : pieces_missed_ + (other_saw_piece ? 1 : 0);
    diagnose();
    return look.piece_share >= clear_piece_share;
}

// What stays in view is better than the pieces, which change with the feed.
Reading LightWatch::light_meter() const {
    const auto chute = gauges_[background].usual();
    if (chute && chute->low >= lit_level && !sampling_.sets_cell(static_cast<int>(chute->low))) {
        return background;
    }
    return gauges_[walls].usual().value_or(Range()).low >= lit_level ? walls : pieces;
}

// An alarm that stands ends only halfway back to the baseline.
bool LightWatch::has_fallen(Reading reading, double share, Ailment ailment) const {
    const Gauge& gauge = gauges_[reading];
    return gauge.now() && gauge.usual() &&
           *gauge.now() < gauge.usual()->low * (diagnosis_[ailment].empty() ? share : std::sqrt(share));
}

bool LightWatch::has_risen(Reading reading, double share, double margin, Ailment ailment) const {
    const Gauge& gauge = gauges_[reading];
    return gauge.now() && gauge.usual() &&
           *gauge.now() - gauge.usual()->high >
               (gauge.usual()->high * share + margin) / (diagnosis_[ailment].empty() ? 1 : 2);
}

std::string LightWatch::comparison(Reading reading) const {
    const Gauge& gauge = gauges_[reading];
    return fmt::format("{} {:.3g}, usually {:.3g} to {:.3g}", name_of(reading), gauge.now().value(),
                       gauge.usual().value().low, gauge.usual().value().high);
}

void LightWatch::diagnose() {
    Diagnosis next;
    const auto report = [&](Ailment ailment, std::string_view sign, Reading reading,
                            std::string_view advice) {
        next[ailment] = fmt::format("{} ({}); check {}", sign, comparison(reading), advice);
    };
    const Reading meter = light_meter();
    const auto chute = gauges_[background].usual().value_or(Range());
    const bool has_lost_faint_background = looks_without_piece_ >= Gauge::window && chute.low >= 2 &&
                                           !sampling_.sets_cell(static_cast<int>(chute.low)) &&
                                           has_fallen(background, 0.4, camera_blind);

    if (meter != pieces && has_fallen(meter, 0.4, camera_blind)) {
        report(camera_blind, "has lost its light", meter, "its lamp, window and exposure");
    } else if (has_lost_faint_background) {
        report(camera_blind, "has lost its light", background, "its lamp, window and exposure");
    } else if (pieces_missed_ >= most_pieces_missed && gauges_[pieces].usual()) {
        next[camera_blind] =
            "sees none of the pieces that the other one sees; check its lamp, window and aim";
    } else {
        if (has_fallen(meter, 0.8, camera_dim)) {
            report(camera_dim, "is dim", meter,
                   meter == pieces ? "its lamp and window, or whether the feed is darker"
                                   : "its lamp and window");
        }
        if (has_fallen(sharpness, 0.6, camera_blurred)) {
            report(camera_blurred, "is blurred", sharpness, "its window for dust or water, and its focus");
        }
    }
    if (has_risen(saturation, 0, 0.25, camera_saturated)) {
        report(camera_saturated, "is overexposed", saturation, "its exposure and gain");
    }
    if (has_risen(background, 0.2, 5, background_bright)) {
        report(background_bright, "sees a brighter background", background,
               "for stray light, haze and a changed gain");
    }
    diagnosis_ = std::move(next);
}

}  // namespace oresight::health
