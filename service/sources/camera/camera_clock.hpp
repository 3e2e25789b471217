#pragma once

#include <optional>

#include "service/sources/camera/capture.hpp"

namespace oresight {

/// Maps a camera's timestamps to our clock. A timestamp reaches us only after it was taken, so the quickest
/// show the truth. It has no clock and no threads.
class CameraClock {
public:
    void note(CameraTime reading, Clock::time_point arrival) {
        if (anchor_ && arrival > time_of(reading)) {
            ++since_step_;
            return;
        }
        constexpr Microseconds negligible(250);
        if (!anchor_ || time_of(reading) - arrival > negligible + doubt_at(reading)) {
            since_step_ = 0;
            last_step_ = arrival;
        } else {
            ++since_step_;
        }
        anchor_ = {reading, arrival};
    }

    [[nodiscard]] bool is_set() const { return anchor_.has_value(); }

    // These need it to be set.
    /// The latest that it can be.
    [[nodiscard]] Clock::time_point time_of(CameraTime reading) const {
        return anchor_->arrival + (reading - anchor_->reading) + doubt_at(reading) / 2;
    }
    /// How far the two clocks may have drifted since they were last compared.
    [[nodiscard]] Clock::duration doubt_at(CameraTime reading) const {
        constexpr int one_in = 10'000;
        return 2 * std::chrono::abs(reading - anchor_->reading) / one_in;
    }
    /// Until then, the readings so far may all have been held up.
    [[nodiscard]] Clock::time_point settled_from() const {
        constexpr int enough = 8;
        return since_step_ >= enough ? last_step_ : last_step_ + Milliseconds(30);
    }

private:
    struct Anchor {
        CameraTime reading;
        Clock::time_point arrival;
    };

    std::optional<Anchor> anchor_;
    Clock::time_point last_step_;
    std::int64_t since_step_ = 0;
};

}  // namespace oresight
