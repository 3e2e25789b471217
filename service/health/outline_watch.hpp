#pragma once

#include "service/base/statistics.hpp"
#include "service/health/outline.hpp"

namespace oresight::health {

/// Learns in what the two cameras' outlines of a stone agree, and notices when they stop. The back view may
/// be mirrored, shifted or scaled, and sides that never agree raise nothing. One thread at a time uses it.
class OutlineWatch {
public:
    struct Spread {
        double mean = 0;
        double variance = 0;

        void add(double value, double weight);
        /// In standard deviations from the mean, at which a trait that is not known counts as being.
        [[nodiscard]] double score(std::optional<double> value) const;
    };
    /// One trait as both cameras see it.
    struct Link {
        Each<Side, Spread> spreads;
        /// The mean squares of the difference and of the sum of the two scores. Each is 2 for unrelated
        /// views.
        double difference = 0;
        double mirrored_difference = 0;
    };
    /// How often pairs that could tell have looked like two stones.
    struct Votes {
        double all = 0;
        double against = 0;
    };
    struct Learned {
        std::uint64_t samples = 0;
        Votes votes;
        Each<Trait, Link> links;
    };

    OutlineWatch() = default;
    explicit OutlineWatch(const Learned& learned) : learned_(learned) {}

    void note(const Each<Side, Outline>& outlines);

    [[nodiscard]] bool sees_two_stones() const { return sees_two_stones_; }
    /// More than one pair has lately looked like two stones, on sides that usually agree.
    [[nodiscard]] bool has_doubts() const;
    /// The last few pairs were surely of one stone each.
    [[nodiscard]] bool vouches() const;
    /// The camera that saw nothing in the last pair, while the other saw a stone of a usual size. A back
    /// camera may be meant to see only what glows, and so counts only where the sizes usually agree.
    [[nodiscard]] std::optional<Side> missed_by() const;
    [[nodiscard]] const Learned& learned() const { return learned_; }

private:
    [[nodiscard]] Traits moving_traits(Side side, const Outline& outline);
    /// Nothing where a stone is so like the one before that a mix-up would not show.
    [[nodiscard]] std::optional<bool> is_mismatch(const Each<Side, Traits>& now,
                                                  const Each<Side, Traits>& before) const;
    [[nodiscard]] double usual_mismatches() const;
    void weigh(bool is_mismatch);

    Learned learned_;
    Each<Side, Recent<Outline>> recent_{Recent<Outline>(8), Recent<Outline>(8)};
    Each<Side, Traits> previous_;
    /// The logarithm of the odds that the cameras are out of step, from the `pending_` votes.
    double evidence_ = 0;
    Votes pending_;
    int matches_in_a_row_ = 0;
    std::uint64_t pairs_since_match_ = 0;
    bool sees_two_stones_ = false;
};

}  // namespace oresight::health
