#pragma once

#include <algorithm>
#include <bitset>
#include <optional>

#include "service/sources/camera/capture.hpp"

namespace oresight {

/// Maps a camera's timestamps to our clock. A timestamp reaches us only after it was taken, so the quickest
/// show the latest that it can be. How much earlier it may be is known only near frames that came promptly.
/// It has no clock and no threads.
class CameraClock {
public:
    /// Between a camera's clock and ours.
    static Clock::duration most_drift_in(Clock::duration time) { return std::chrono::abs(time) / 10'000; }

    /// Both intervals are between triggers: the one before this frame, and the shortest of late. Only against
    /// those can a delay mix a pair.
    void note_frame(ClockReading frame, std::optional<CameraTime> interval = {},
                    std::optional<CameraTime> shortest = {});
    /// For a reading that the camera was asked for, which no readout has delayed.
    void note_asked(ClockReading reading) {
        if (!asked_ || reading.arrival < latest_by(*asked_, reading.time)) asked_ = reading;
    }
    /// Pairs now rest on its time for that reading.
    void rely_on(CameraTime reading) {
        if (!confirmed_) confirmed_ = {reading, time_of(reading)};
    }

    /// The reading came before it can have been taken, so a backlog had hidden the truth or the clock jumped.
    [[nodiscard]] bool is_refuted_by(ClockReading reading, Clock::duration tolerance) const {
        return confirmed_ && reading.arrival < earliest(reading.time) - tolerance;
    }
    /// For the same camera, once its clock has turned out to be another.
    [[nodiscard]] CameraClock successor(Clock::time_point now) const;
    /// No pair may rest on it any more.
    void give_up() { is_given_up_ = true; }
    [[nodiscard]] bool is_given_up() const { return is_given_up_; }

    /// It has had a frame, which the rest need.
    [[nodiscard]] bool is_set() const { return quickest_.has_value(); }
    /// The latest that it can be.
    [[nodiscard]] Clock::time_point time_of(CameraTime reading) const {
        return std::min(latest_by(*quickest_, reading), latest_by(asked_.value_or(*quickest_), reading));
    }
    /// How much earlier it can be. Nothing until the clock has been confirmed or relied on.
    [[nodiscard]] std::optional<Clock::duration> doubt_at(CameraTime reading) const {
        return confirmed_ ? std::optional(time_of(reading) - earliest(reading)) : std::nullopt;
    }
    /// That frame or a later one came promptly, so the clock has not stepped back before it.
    [[nodiscard]] bool was_prompt_since(CameraTime reading) const { return last_prompt_ >= reading; }
    /// From when its time for that reading is right to within the tolerance. Nothing where that takes more
    /// frames.
    [[nodiscard]] std::optional<Clock::time_point> sure_from(CameraTime reading,
                                                             Clock::duration tolerance) const;

private:
    static Clock::time_point latest_by(ClockReading anchor, CameraTime reading) {
        return anchor.arrival + (reading - anchor.time) + most_drift_in(reading - anchor.time);
    }
    [[nodiscard]] Clock::time_point earliest(CameraTime reading) const {
        return confirmed_->arrival + (reading - confirmed_->time) - most_drift_in(reading - confirmed_->time);
    }

    std::optional<ClockReading> quickest_;
    std::optional<ClockReading> asked_;
    /// The last that is taken to be exact.
    std::optional<ClockReading> confirmed_;
    std::optional<CameraTime> last_prompt_;
    bool is_given_up_ = false;
    /// Without such a reading, its times would be late by the readout, and the other camera's not.
    Clock::time_point awaits_asking_until_;

    // These three start over after a long pause, and where a frame shows that all before it were held up.
    std::bitset<32> were_prompt_;
    std::size_t frames_ = 0;
    Clock::time_point quiet_from_;
};

}  // namespace oresight
