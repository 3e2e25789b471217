#include "service/health/lamp_watch.hpp"

#include <algorithm>
#include <cmath>

#include "service/pieces/extent.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight::health {
namespace {

/// How much of the evidence that is needed one frame can give. No piece hides a place for all that long.
double weight_of(Size frame, bool is_strip) {
    constexpr double most = 1.0 / 16;
    return is_strip ? std::min(most, static_cast<double>(frame.height) / longest_piece) : most;
}

/// -1 for the taught colour in less light, 1 for that in more, and 0 for the same. Otherwise nothing.
std::optional<int> change_of_light(Colour seen, Colour taught, const Correction& correction) {
    constexpr double same = 1.09;
    // Dust on a wall does less.
    constexpr double changed = 1.15;
    if (is_clipped(seen)) return std::nullopt;
    const auto ratio = [](int level, int gain, int usual) {
        return (level + 1.0) * gain / Correction::unchanged / (usual + 1);
    };
    const auto [least, most] = std::minmax({ratio(seen.blue, correction.gains[0], taught.blue),
                                            ratio(seen.green, correction.gains[1], taught.green),
                                            ratio(seen.red, correction.gains[2], taught.red)});
    if (most > least * same * same) return std::nullopt;
    if (most * changed < 1) return -1;
    if (least > changed) return 1;
    return most * same >= 1 && least <= same ? std::optional(0) : std::nullopt;
}

}  // namespace

bool LampWatch::note(const ImageView& frame, const Recipe& recipe, Side side) {
    // The bare background outweighs the pieces that pass, also in a crowded place.
    constexpr double weight_of_the_same = 8;
    constexpr double most_evidence = 1.5;
    if (!recipe.corrects_light(side)) return false;
    const LightReference& reference = recipe.taught->light[side];
    if (std::exchange(model_, recipe.taught) != recipe.taught) {
        evidence_.assign(reference.probes.size(), 0);
        is_uneven_ = false;
    }

    const std::vector<Colour> seen = seen_at_probes(frame, reference, model_->step);
    // Where half of the view has changed, the halves would otherwise take turns at being the usual light.
    LightMeter meter;
    const bool has_trusted = std::ranges::count(evidence_, 0) >= std::ssize(evidence_) / 10 + 1;
    for (std::size_t probe = 0; probe < seen.size(); ++probe) {
        if (evidence_[probe] == 0 || !has_trusted) meter.add(seen[probe], reference.probes[probe].colour);
    }
    const Correction correction = meter.correction();
    const double weight = weight_of(frame.size, recipe.is_stream());
    for (std::size_t probe = 0; probe < seen.size() && correction.lighting != Lighting::lost; ++probe) {
        const auto change = change_of_light(seen[probe], reference.probes[probe].colour, correction);
        double& evidence = evidence_[probe];
        if (change.value_or(0) != 0) {
            evidence = std::clamp(evidence + *change * weight, -most_evidence, most_evidence);
        } else {
            const double forgotten = change ? weight_of_the_same * weight : weight;
            evidence -= std::clamp(evidence, -forgotten, forgotten);
        }
    }
    const auto changed = std::ranges::count_if(evidence_, [](double sum) { return std::abs(sum) >= 1; });
    is_uneven_ = (is_uneven_ ? 20 : 10) * changed > std::ssize(evidence_);
    return is_uneven_;
}

}  // namespace oresight::health
