#pragma once

#include <optional>
#include <utility>

#include "service/sources/camera/capture.hpp"

namespace oresight {

/// Maps a camera's timestamps to our clock. A timestamp reaches us only after it was taken, so the quickest
/// show the truth. It has no clock and no threads.
class CameraClock {
public:
    void note(ClockReading reading) {
        constexpr Milliseconds pause(30);
        const bool is_busy =
            anchor_ && reading.arrival - std::exchange(last_arrival_, reading.arrival) < pause;
        const Clock::duration gain =
            anchor_ ? time_of(reading.time) - reading.arrival : Clock::duration::max();
        ++since_step_;
        // Quick triggers need a finer clock, and may be a backlog, of which the next shows a still earlier
        // time.
        if (!anchor_ || gain > Microseconds(is_busy ? 30 : 250) + doubt_at(reading.time)) {
            last_step_ = last_arrival_ = reading.arrival;
            since_step_ = 0;
            was_busy_ = is_busy;
        }
        was_busy_ = was_busy_ || is_busy;
        if (gain > Clock::duration::zero()) anchor_ = reading;
    }

    /// For one that the camera was asked for, once the clock is set, which no backlog of frames has held up.
    void note_asked(ClockReading reading) {
        if (time_of(reading.time) > reading.arrival) anchor_ = reading;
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
        return last_step_ + Milliseconds(!was_busy_ ? 30 : since_step_ >= enough ? 60 : 300);
    }

private:
    std::optional<ClockReading> anchor_;
    Clock::time_point last_arrival_;
    Clock::time_point last_step_;
    /// Since that step.
    bool was_busy_ = false;
    std::int64_t since_step_ = 0;
};

}  // namespace oresight
