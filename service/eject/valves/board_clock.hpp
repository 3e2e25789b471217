#pragma once

#include <algorithm>
#include <optional>

#include "service/base/periods.hpp"
#include "service/eject/valves/board_protocol.hpp"

namespace oresight::eject {

/// Follows a board's clock. The board reads that at some moment of each round trip, so each narrows down what
/// the ones before have left. It has no clock and no threads.
class BoardClock {
public:
    static constexpr double most_drift = 0.005;

    /// False where the reading contradicts the earlier ones: the clock has jumped, or drifts too fast.
    bool note(board::Time reading, Period round_trip) {
        if (read_within_) {
            const Microseconds passed(reading - reading_);
            const Clock::duration drift = to_ticks(passed * most_drift) + Microseconds(2);
            round_trip = {std::max(round_trip.start, read_within_->start + passed - drift),
                          std::min(round_trip.end, read_within_->end + passed + drift)};
        }
        reading_ = reading;
        read_within_ = round_trip;
        return round_trip.start <= round_trip.end;
    }

    /// This and the next need a reading.
    [[nodiscard]] Clock::time_point last_read() const {
        return read_within_->start + read_within_->length() / 2;
    }
    [[nodiscard]] board::Time reading_at(Clock::time_point time) const {
        return reading_ +
               static_cast<board::Time>(std::chrono::round<Microseconds>(time - last_read()).count());
    }

private:
    board::Time reading_ = 0;
    std::optional<Period> read_within_;
};

}  // namespace oresight::eject
