#pragma once

#include <algorithm>
#include <bitset>
#include <optional>

#include "service/sources/camera/capture.hpp"

namespace oresight {

/// Maps a camera's timestamps to our clock. A timestamp reaches us only after it was taken, so the quickest
/// show the truth. It has no clock and no threads.
class CameraClock {
public:
    /// Between a camera's clock and ours.
    static Clock::duration most_drift_in(Clock::duration time) { return std::chrono::abs(time) / 10'000; }

    void note_frame(ClockReading frame);
    /// For a reading that the camera was asked for, which no readout has delayed.
    void note_asked(ClockReading reading) {
        if (!asked_ || reading.arrival < latest_by(*asked_, reading.time)) asked_ = reading;
    }

    /// It has had a frame, which the rest need.
    [[nodiscard]] bool is_set() const { return quickest_.has_value(); }
    /// The latest that it can be.
    [[nodiscard]] Clock::time_point time_of(CameraTime reading) const {
        return std::min(latest_by(*quickest_, reading), latest_by(asked_.value_or(*quickest_), reading));
    }
    /// Half of the last frames came nearly as quickly as the quickest, so no backlog hides the truth.
    [[nodiscard]] bool is_firm() const { return were_prompt_.count() >= frames_to_be_firm; }
    /// From when pairs may rest on it: at once if it is firm, after a short wait if it has had only a few
    /// frames, and never while most of them are held up.
    [[nodiscard]] Clock::time_point settled_from() const;

private:
    static constexpr std::size_t frames_to_be_firm = 16;

    static Clock::time_point latest_by(ClockReading anchor, CameraTime reading) {
        return anchor.arrival + (reading - anchor.time) + most_drift_in(reading - anchor.time);
    }

    std::optional<ClockReading> quickest_;
    std::optional<ClockReading> asked_;
    CameraTime last_frame_{};
    // These three start over where a frame shows that all before it were held up.
    std::bitset<32> were_prompt_;
    std::size_t frames_ = 0;
    Clock::time_point quiet_from_;
};

}  // namespace oresight
