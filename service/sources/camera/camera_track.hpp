#pragma once

#include <deque>

#include "service/base/statistics.hpp"
#include "service/sources/camera/camera_clock.hpp"

namespace oresight {

/// One camera's frames that wait for their trigger, with what its counter and its clock say of them. It has no
/// clock and no threads.
class CameraTrack {
public:
    struct Entry {
        Capture capture;
        /// Of the run in which it was taken.
        std::shared_ptr<const CameraClock> clock;
        CameraTime reading{};
        /// The frames just before it that were taken, and did not come.
        std::uint64_t lost = 0;

        [[nodiscard]] Clock::time_point time() const { return clock->time_of(reading); }
    };

    explicit CameraTrack(bool is_line_scan) : is_line_scan_(is_line_scan) {}

    /// Each connection has a counter and a clock of its own.
    void set_connected(bool is_connected);
    /// It needs its `leader`.
    void add(Capture capture);
    /// For a frame whose first packet was lost, where no other camera can show its trigger.
    void add_unnumbered(Capture capture);
    /// A reading that the camera was asked for, which no exposure or readout has delayed.
    void note_clock(CameraTime reading, Clock::time_point arrival);

    [[nodiscard]] bool is_connected() const { return is_connected_; }
    [[nodiscard]] std::deque<Entry>& waiting() { return waiting_; }
    [[nodiscard]] const std::deque<Entry>& waiting() const { return waiting_; }

private:
    [[nodiscard]] std::uint64_t lost_before(const Capture::Leader& leader) const;
    void start_over();

    const bool is_line_scan_;
    bool is_connected_ = false;
    bool has_had_frames_ = false;
    std::shared_ptr<CameraClock> clock_ = std::make_shared<CameraClock>();
    std::optional<Capture::Leader> last_;
    std::uint64_t unnumbered_ = 0;
    /// It waits for a frame to show that it is of the same clock.
    std::optional<std::pair<CameraTime, Clock::time_point>> early_reading_;
    Recent<CameraTime> intervals_{5};
    std::deque<Entry> waiting_;
};

}  // namespace oresight
