#include "service/health/light_watch.hpp"

#include <algorithm>
#include <cmath>

namespace oresight::health {
namespace {

using enum Ailment;
using enum Reading;

/// Below this level a reading is mostly the sensor's own offset, which no lamp changes.
constexpr double lit_level = 20;
constexpr double lost_share = 0.4;
constexpr double white = 255;
constexpr int most_pieces_missed = 16;

}  // namespace

LightWatch::LightWatch(const CameraBaseline& baseline, const Recipe& recipe, Side side)
    : sampling_(recipe.model->sampling), tints_(recipe, side) {
    for (const Reading reading : all<Reading>) gauges_[reading] = Gauge(baseline[reading]);
}

bool LightWatch::note(const PresenceView& view, bool other_saw_piece, Clock::time_point time) {
    Probes probes(view);
    const Look look = look_at(view, probes, earlier_);
    earlier_ = std::move(probes);

    const bool is_healthy = std::ranges::all_of(diagnosis_, &std::string::empty);
    for (const Reading reading : all<Reading>) {
        const auto value = look.readings[reading];
        if (value) gauges_[reading].add(*value, is_healthy && may_be_usual(reading, *value, sampling_), time);
    }
    looks_without_piece_ = look.readings[pieces] ? 0 : looks_without_piece_ + 1;
    pieces_missed_ = look.shows_change ? 0 : pieces_missed_ + (other_saw_piece ? 1 : 0);
    diagnose(look);
    return looks_without_piece_ == 0;
}

// What stays in view is better than the pieces, which change with the feed.
Reading LightWatch::light_meter() const {
    for (const Reading reading : {background, walls}) {
        if (gauges_[reading].usual().value_or(Range()).low >= lit_level) return reading;
    }
    return pieces;
}

// An alarm that stands ends only halfway back to the baseline.
bool LightWatch::has_fallen(Reading reading, double share, Ailment ailment) const {
    const Gauge& gauge = gauges_[reading];
    return gauge.now() && gauge.usual() &&
           *gauge.now() < gauge.usual()->low * (diagnosis_[ailment].empty() ? share : std::sqrt(share));
}

bool LightWatch::has_risen(Reading reading, double share, double margin, Ailment ailment) const {
    const Gauge& gauge = gauges_[reading];
    if (!gauge.now() || !gauge.usual()) return false;
    // A light background has little room above it.
    const double high = gauge.usual()->high;
    const double allowed = std::clamp((white - high) * 3 / 4, margin, high * share + margin);
    return *gauge.now() - high > allowed / (diagnosis_[ailment].empty() ? 1 : 2);
}

std::string LightWatch::blindness(const Look& look) {
    // A steady meter needs no window, and every frame counts when a lamp fails.
    const Reading meter = light_meter();
    const double chute = look.readings[background].value_or(white);
    const double share = diagnosis_[camera_blind].empty() ? lost_share : std::sqrt(lost_share);
    const bool is_unlit = meter != pieces
                              ? look.readings[meter].value_or(white) < share * gauges_[meter].usual()->low
                              : sampling_.polarity == Polarity::below &&
                                    sampling_.sets_cell(static_cast<int>(chute)) && chute < lit_level;
    if (unlit_.note(is_unlit, 3, 3)) return "has lost its light; check its lamp, window and exposure";

    // These signs are weaker, so any piece overrules them.
    if (looks_without_piece_ >= Gauge::window) {
        for (const auto& [reading, least] : {std::pair(background, 2.0), std::pair(highlights, lit_level)}) {
            if (has_fallen(reading, lost_share, camera_blind) && gauges_[reading].usual()->low >= least) {
                return fmt::format("has lost its light ({}); check its lamp, window and exposure",
                                   gauges_[reading].comparison(reading));
            }
        }
        if (gauges_[background].now() > white - 1 && has_risen(background, 0, 5, camera_blind)) {
            return "sees only white; check its exposure and gain";
        }
    }
    return "";
}

void LightWatch::diagnose(const Look& look) {
    Diagnosis next;
    const auto report = [&](Ailment ailment, std::string_view sign, Reading reading,
                            std::string_view advice) {
        next[ailment] = fmt::format("{} ({}); check {}", sign, gauges_[reading].comparison(reading), advice);
    };
    next[camera_blind] = blindness(look);
    if (next[camera_blind].empty() && pieces_missed_ >= most_pieces_missed) {
        // One that has never seen a piece may be meant to see only what glows.
        next[gauges_[pieces].usual() ? camera_blind : pieces_unseen] =
            "sees none of the pieces that the other one sees; check its lamp, window and aim";
    }
    if (!next[camera_blind].empty()) {
        diagnosis_ = std::move(next);
        return;
    }
    next[camera_grey] = tints_.greyness(look, gauges_);
    if (next[camera_grey].empty()) next[light_changed] = tints_.change_of_light(gauges_, light_meter());
    if (const Reading meter = light_meter(); has_fallen(meter, 0.8, camera_dim)) {
        report(
            camera_dim, "is dim", meter,
            meter == pieces ? "its lamp and window, or whether the feed is darker" : "its lamp and window");
    }
    if (has_fallen(sharpness, 0.6, camera_blurred)) {
        report(camera_blurred, "is blurred", sharpness, "its window for dust or water, and its focus");
    }
    if (has_risen(saturation, 0, 0.25, camera_saturated)) {
        report(camera_saturated, "is overexposed", saturation, "its exposure and gain");
    }
    if (has_risen(background, 0.2, 5, background_bright)) {
        report(background_bright, "sees a brighter background", background,
               "for stray light, haze, a changed gain, or a chute that is full");
    }
    diagnosis_ = std::move(next);
}

}  // namespace oresight::health
