#include "service/teach/baseline_survey.hpp"

#include "service/health/gauge.hpp"
#include "service/health/probes.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t fewest_readings = 10;

/// Every other pair is looked at, against the one before it.
std::vector<Each<Side, health::Look>> look_through(const Bucket& bucket, const Model& model) {
    const std::vector<std::size_t> pairs = bucket.recording().spread(pairs_in_a_baseline);
    std::array<std::vector<std::size_t>, 2> turns;
    for (std::size_t place = 0; place < pairs.size(); ++place) turns.at(place % 2).push_back(pairs[place]);

    std::vector<Each<Side, health::Probes>> earlier(turns[0].size());
    std::vector<Each<Side, health::Look>> looks(turns[1].size());
    for (const auto& turn : turns) {
        bucket.visit_unfiltered(turn, [&](std::size_t place, const Pictures& pictures) {
            for (const Side side : bucket.sides()) {
                const ImageView& frame = pictures[side].view;
                if (model.mask(side) && !model.mask(side)->layout_for(frame.size)) continue;
                const health::PresenceView view(frame, model, side);
                if (&turn == &turns[0]) {
                    earlier[place][side] = health::Probes(view);
                } else {
                    looks[place][side] = look_at(view, health::Probes(view), earlier[place][side]);
                }
            }
        });
    }
    return looks;
}

}  // namespace

Baseline survey_baseline(std::span<const Bucket* const> buckets, const Model& model) {
    std::vector<Each<Side, health::Look>> looks;
    for (const Bucket* bucket : buckets) {
        std::ranges::move(look_through(*bucket, model), std::back_inserter(looks));
    }

    Baseline baseline{};
    for (const Side side : both_sides) {
        for (const Reading reading : all<Reading>) {
            std::vector<double> values;
            for (const auto& look : looks) {
                const auto value = look[side].readings[reading];
                if (value && health::may_be_usual(reading, *value, model.sampling)) values.push_back(*value);
            }
            if (values.size() >= fewest_readings) baseline[side][reading] = health::range_of(values);
        }
    }
    return baseline;
}

}  // namespace oresight::teach
