#pragma once

#include <deque>

#include "service/base/statistics.hpp"
#include "service/sources/camera/camera_clock.hpp"

namespace oresight {

/// A camera that is `starting` may send frames, but has not yet been asked for its time.
enum class CameraState { away, starting, running };

/// One camera's frames that wait for their trigger, with what its counter and its clock say of them. It has
/// no clock and no threads.
class CameraTrack {
public:
    struct Entry {
        Capture capture;
        /// Of the run in which it was taken.
        std::shared_ptr<CameraClock> clock;
        CameraTime reading{};
        /// The frames just before it that were taken, and did not come.
        std::uint64_t lost = 0;
        /// The shortest of the times between the triggers up to its own.
        std::optional<CameraTime> interval;
        /// The camera's count of its frames, with no wrap.
        std::uint64_t count = 0;

        [[nodiscard]] Clock::time_point time() const { return clock->time_of(reading); }
    };

    explicit CameraTrack(bool is_line_scan) : is_line_scan_(is_line_scan) {}

    /// Each connection has a counter and a clock of its own.
    void set_state(CameraState state);
    /// It needs its `leader`.
    void add(Capture capture);
    /// For a frame whose first packet was lost, where no other camera can show its trigger.
    void add_unnumbered(Capture capture);
    /// A reading that the camera was asked for, which no exposure or readout has delayed.
    void note_clock(ClockReading reading);

    [[nodiscard]] CameraState state() const { return state_; }
    [[nodiscard]] std::uint64_t lost_frames() const { return lost_frames_; }
    /// Between two of its recent triggers.
    [[nodiscard]] std::optional<CameraTime> shortest_interval() const {
        return intervals_.empty() ? std::nullopt : std::optional(std::ranges::min(intervals_.values()));
    }
    [[nodiscard]] std::deque<Entry>& waiting() { return waiting_; }
    [[nodiscard]] const std::deque<Entry>& waiting() const { return waiting_; }

private:
    [[nodiscard]] std::uint64_t lost_before(const Capture::Leader& leader) const;
    void start_over(const CameraClock& clock);
    void give_up_clock_if_refuted_by(ClockReading reading);

    const bool is_line_scan_;
    CameraState state_ = CameraState::away;
    bool has_had_frames_ = false;
    std::shared_ptr<CameraClock> clock_ = std::make_shared<CameraClock>();
    std::optional<Capture::Leader> last_;
    std::uint64_t count_ = 0;
    std::uint64_t unnumbered_ = 0;
    std::uint64_t lost_frames_ = 0;
    /// They wait for a frame to show that they are of the same clock.
    Recent<ClockReading> early_readings_{16};
    Recent<CameraTime> intervals_{64};
    std::deque<Entry> waiting_;
};

}  // namespace oresight
