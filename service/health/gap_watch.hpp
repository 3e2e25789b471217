#pragma once

#include "service/base/statistics.hpp"
#include "service/base/time.hpp"
#include "service/domain/names.hpp"

namespace oresight::health {

/// Notices that the gap between a pair's two frames has moved by whole triggers, as it does when one camera's
/// counter jumps. A burst or a pause moves it too, but not by the same number of triggers in pair after pair.
/// One thread at a time uses it.
class GapWatch {
public:
    /// Where `is_vouched_for`, the pair is known to show one stone, whatever its times say.
    void note(const Each<Side, Clock::time_point>& exposures, bool is_vouched_for);

    /// By how many triggers each back frame is later than its partner, or earlier where negative. 0 in step.
    [[nodiscard]] int shift() const { return shift_; }
    /// The last three pairs of a steady line fit one shift, which a link that catches up does not give.
    [[nodiscard]] bool has_doubts() const;

private:
    static constexpr int memory = 64;

    /// The shift that would give the newest pair the `usual` gap, to within that share of a trigger.
    [[nodiscard]] std::optional<int> fitting_shift(Clock::duration usual, double tolerance) const;
    [[nodiscard]] std::optional<int> likeliest_shift() const;
    [[nodiscard]] std::ptrdiff_t fits_among_last(std::ptrdiff_t pairs, int shift) const;
    void check_start();

    Each<Side, Recent<Clock::time_point>> exposures_{Recent<Clock::time_point>(1024),
                                                     Recent<Clock::time_point>(1024)};
    Recent<Clock::duration> gaps_{33};
    /// The same gaps, each in triggers of its time.
    Recent<double> phases_{33};
    Recent<std::optional<int>> fits_{memory};
    Recent<Clock::duration> intervals_{9};
    Clock::duration interval_{};
    /// Where jitter is as large as a trigger, any shift may fit by chance.
    bool was_steady_ = false;
    int pairs_off_ = 0;
    int first_pairs_ = 0;
    int first_shifts_ = 0;
    int shift_ = 0;
};

}  // namespace oresight::health
