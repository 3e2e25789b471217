#include "service/health/outline_watch.hpp"

#include <cmath>

namespace oresight::health {
namespace {

constexpr std::uint64_t samples_before_votes = 6;
constexpr std::uint64_t samples_remembered = 64;
constexpr double smallest_size = 2;
constexpr double votes_remembered = 512;
/// That of two views whose correlation is 0.8.
constexpr double largest_difference = 0.4;
/// The share of the votes that is against, once the cameras are out of step.
constexpr double mismatches_out_of_step = 0.85;
/// Sides with more than this in health do not agree.
constexpr double most_usual_mismatches = 0.25;
/// Chance gives these odds once in 500 million votes. Cameras that have agreed well reach them in 6.
constexpr double enough_evidence = 20;
constexpr int matches_to_end = 8;

double square(double value) {
    return value * value;
}

}  // namespace

void OutlineWatch::Spread::add(double value, double weight) {
    const double deviation = value - mean;
    mean += weight * deviation;
    variance = (1 - weight) * (variance + weight * square(deviation));
}

double OutlineWatch::Spread::score(std::optional<double> value) const {
    constexpr double variance_of_the_grid = 0.05;
    return (value.value_or(mean) - mean) / std::sqrt(variance + variance_of_the_grid);
}

// What is set in every frame is a lit wall.
Traits OutlineWatch::moving_traits(Side side, const Outline& outline) {
    recent_[side].add(outline);
    Outline moving{};
    for (const Outline& earlier : recent_[side].values()) {
        for (std::size_t row = 0; row < moving.size(); ++row) moving[row] |= outline[row] & ~earlier[row];
    }
    return traits_of(moving);
}

void OutlineWatch::note(const Each<Side, Outline>& outlines) {
    ++pairs_since_match_;
    const Each<Side, Traits> now{moving_traits(Side::front, outlines[Side::front]),
                                 moving_traits(Side::back, outlines[Side::back])};
    const Each<Side, Traits> before = std::exchange(previous_, now);
    // An empty chute teaches nothing, and a camera that is dark or frozen has alarms of its own.
    if (now[Side::front] == before[Side::front] || now[Side::back] == before[Side::back]) return;
    // A stone this small may fall between one camera's probes.
    if (std::max(now[Side::front][Trait::size], now[Side::back][Trait::size]) < smallest_size) return;

    // Each camera's spreads are the same whichever frames are paired, so they go on following the feed.
    const double weight = 1 / static_cast<double>(std::min(++learned_.samples, samples_remembered));
    for (const Trait trait : all<Trait>) {
        for (const Side side : both_sides) {
            Spread& spread = learned_.links[trait].spreads[side];
            if (const auto value = now[side][trait]) {
                spread.add(*value, spread.mean == 0 && trait != Trait::size ? 1 : weight);
            }
        }
    }
    if (const auto vote = is_mismatch(now, before)) weigh(*vote);
    if (evidence_ > 0) return;
    for (const Trait trait : all<Trait>) {
        Link& link = learned_.links[trait];
        const double front = link.spreads[Side::front].score(now[Side::front][trait]);
        const double back = link.spreads[Side::back].score(now[Side::back][trait]);
        link.difference += weight * (square(front - back) - link.difference);
        link.mirrored_difference += weight * (square(front + back) - link.mirrored_difference);
    }
}

// Out of step, a frame is as far from its partner as from its own camera's frame before.
std::optional<bool> OutlineWatch::is_mismatch(const Each<Side, Traits>& now,
                                              const Each<Side, Traits>& before) const {
    double distance = 0;
    double least_telling_change = 0;
    Each<Side, double> change{};
    for (const Trait trait : all<Trait>) {
        const Link& link = learned_.links[trait];
        const bool is_mirrored =
            (trait == Trait::x || trait == Trait::y) && link.mirrored_difference < link.difference;
        const double usual = is_mirrored ? link.mirrored_difference : link.difference;
        if (usual > largest_difference) continue;
        Each<Side, double> scores{};
        for (const Side side : both_sides) {
            scores[side] = link.spreads[side].score(now[side][trait]);
            change[side] += square(scores[side] - link.spreads[side].score(before[side][trait]));
        }
        distance += square(scores[Side::front] - (is_mirrored ? -1 : 1) * scores[Side::back]);
        least_telling_change += std::max(6 * usual, 0.15);
    }
    const double least_change = std::min(change[Side::front], change[Side::back]);
    if (learned_.samples <= samples_before_votes || least_change <= least_telling_change) return std::nullopt;
    return distance > least_change / 3;
}

double OutlineWatch::usual_mismatches() const {
    return std::max((learned_.votes.against + 0.5) / (learned_.votes.all + 1), 0.02);
}

// A cumulative sum of the odds, so that cameras which often disagree in health need a longer run.
void OutlineWatch::weigh(bool is_mismatch) {
    matches_in_a_row_ = is_mismatch ? 0 : std::min(matches_in_a_row_ + 1, matches_to_end);
    if (!is_mismatch) pairs_since_match_ = 0;
    if (sees_two_stones_) {
        sees_two_stones_ = matches_in_a_row_ < matches_to_end;
        if (!sees_two_stones_) evidence_ = 0;
        return;
    }
    pending_ = {pending_.all + 1, pending_.against + (is_mismatch ? 1 : 0)};
    if (const double usual = usual_mismatches(); usual <= most_usual_mismatches) {
        evidence_ += std::log(is_mismatch ? mismatches_out_of_step / usual
                                          : (1 - mismatches_out_of_step) / (1 - usual));
    }
    sees_two_stones_ = evidence_ >= enough_evidence;
    if (sees_two_stones_) pending_ = {};
    if (evidence_ > 0) return;

    evidence_ = 0;
    Votes& votes = learned_.votes;
    const double kept = votes.all > votes_remembered ? 0.5 : 1;
    votes = {kept * votes.all + pending_.all, kept * votes.against + pending_.against};
    pending_ = {};
}

std::optional<Side> OutlineWatch::missed_by() const {
    const Link& sizes = learned_.links[Trait::size];
    const bool do_agree =
        learned_.samples > 4 * samples_before_votes && sizes.difference < largest_difference / 2;
    for (const Side side : sides_of(do_agree ? 2 : 1)) {
        const double seen = previous_[other(side)][Trait::size].value_or(0);
        if (seen >= std::max(smallest_size, sizes.spreads[other(side)].mean / 2) &&
            previous_[side][Trait::size] < seen / 4) {
            return side;
        }
    }
    return std::nullopt;
}

bool OutlineWatch::has_doubts() const {
    return evidence_ > std::log(mismatches_out_of_step / usual_mismatches()) + 0.1;
}

bool OutlineWatch::vouches() const {
    return evidence_ == 0 && usual_mismatches() < 0.15 && pairs_since_match_ < 6;
}

}  // namespace oresight::health
