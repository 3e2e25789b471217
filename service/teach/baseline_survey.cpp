#include "service/teach/baseline_survey.hpp"

#include "service/health/gauge.hpp"
#include "service/health/probes.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t fewest_readings = 10;

using Looks = std::vector<Each<Side, health::Look>>;

/// Every other pair is looked at, against the one before it.
Looks look_through(const Bucket& bucket, const Model& model) {
    const std::vector<std::size_t> pairs = bucket.recording().spread(pairs_in_a_baseline);
    std::array<std::vector<std::size_t>, 2> turns;
    for (std::size_t place = 0; place < pairs.size(); ++place) turns.at(place % 2).push_back(pairs[place]);

    std::vector<Each<Side, health::Probes>> earlier(turns[0].size());
    Looks looks(turns[1].size());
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

std::optional<Range> range_in(const Looks& looks, Side side, Reading reading, const Model& model) {
    std::vector<double> values;
    for (const auto& look : looks) {
        const auto value = look[side].readings[reading];
        if (value && health::may_be_usual(reading, *value, model.sampling)) values.push_back(*value);
    }
    return values.size() >= fewest_readings ? std::optional(health::range_of(values)) : std::nullopt;
}

}  // namespace

Baseline survey_baseline(std::span<const Bucket* const> buckets, const Model& model) {
    using enum Reading;
    std::vector<Looks> by_bucket;
    Looks looks;
    for (const Bucket* bucket : buckets) {
        std::ranges::copy(by_bucket.emplace_back(look_through(*bucket, model)), std::back_inserter(looks));
    }

    Baseline baseline{};
    for (const Side side : both_sides) {
        for (const Reading reading : all<Reading>) {
            baseline[side][reading] = range_in(looks, side, reading, model);
        }
        // A feed may be all of one class. Only buckets of one class each show how far that takes the pieces'
        // readings.
        for (const Reading reading : {pieces, piece_red_tint, piece_blue_tint}) {
            const auto good = range_in(by_bucket.front(), side, reading, model);
            const auto bad = range_in(by_bucket.back(), side, reading, model);
            if (buckets.size() > 1 && good && bad) {
                baseline[side][reading] = {std::min(good->low, bad->low), std::max(good->high, bad->high)};
            } else if (reading != pieces) {
                baseline[side][reading].reset();
            }
        }
    }
    return baseline;
}

}  // namespace oresight::teach
