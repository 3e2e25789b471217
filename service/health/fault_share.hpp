#pragma once

#include <cmath>
#include <utility>

#include "service/base/time.hpp"

namespace oresight::health {

/// Says whether most of a lane's results are faults: of the last few seconds, or the last few on a slow line.
class FaultShare {
public:
    bool note(bool is_fault, Clock::time_point now) {
        constexpr Seconds memory(3);
        constexpr double fewest_results = 10;
        constexpr int verdicts_to_end = 20;

        const double kept = std::max(std::exp(-(Seconds(now - std::exchange(last_, now)) / memory)), 0.95);
        faults_ = kept * faults_ + (is_fault ? 1 : 0);
        results_ = kept * results_ + 1;
        verdicts_in_a_row_ = is_fault ? 0 : std::min(verdicts_in_a_row_ + 1, verdicts_to_end);
        if (is_mostly_faults_ && verdicts_in_a_row_ == verdicts_to_end) faults_ = 0;
        is_mostly_faults_ = is_mostly_faults_ ? faults_ > results_ / 4
                                              : results_ > fewest_results - 1 && faults_ > 0.55 * results_;
        return is_mostly_faults_;
    }

private:
    double faults_ = 0;
    double results_ = 0;
    Clock::time_point last_;
    int verdicts_in_a_row_ = 0;
    bool is_mostly_faults_ = false;
};

}  // namespace oresight::health
