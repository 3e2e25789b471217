#pragma once

#include <optional>

#include "service/sources/camera/capture.hpp"

namespace oresight {

/// Maps a camera's timestamps to our clock. A timestamp reaches us only after it was taken, so the quickest
/// show the truth. It has no clock and no threads.
class CameraClock {
public:
    void note(ClockReading reading) {
        constexpr Microseconds negligible(250);
        const Clock::duration gain =
            anchor_ ? time_of(reading.time) - reading.arrival : Clock::duration::max();
        ++since_step_;
        if (!anchor_ || gain > negligible + doubt_at(reading.time)) {
            // Readings that come in a burst are a backlog, and the next may show an even earlier time.
            const bool is_catching_up = anchor_ && reading.arrival - last_arrival_ < Milliseconds(30);
            quiet_from_ = reading.arrival + Milliseconds(is_catching_up ? 500 : 30);
            since_step_ = 0;
        }
        if (gain > Clock::duration::zero()) anchor_ = reading;
        last_arrival_ = reading.arrival;
    }

    [[nodiscard]] bool is_set() const { return anchor_.has_value(); }

    // These need it to be set.
    /// The latest that it can be.
    [[nodiscard]] Clock::time_point time_of(CameraTime reading) const {
        return anchor_->arrival + (reading - anchor_->time) + doubt_at(reading) / 2;
    }
    /// How far the two clocks may have drifted since they were last compared.
    [[nodiscard]] Clock::duration doubt_at(CameraTime reading) const {
        constexpr int one_in = 10'000;
        return 2 * std::chrono::abs(reading - anchor_->time) / one_in;
    }
    /// Until then, the readings so far may all have been held up.
    [[nodiscard]] Clock::time_point settled_from() const {
        constexpr int enough = 8;
        return since_step_ >= enough ? anchor_->arrival : quiet_from_;
    }

private:
    std::optional<ClockReading> anchor_;
    Clock::time_point last_arrival_;
    Clock::time_point quiet_from_;
    std::int64_t since_step_ = 0;
};

}  // namespace oresight
