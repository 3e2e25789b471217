#include "service/sources/camera/camera_track.hpp"

namespace oresight {
namespace {

/// GigE Vision's short ids go from 65535 to 1.
std::uint64_t ids_from(std::uint64_t earlier, std::uint64_t later) {
    constexpr std::uint64_t last_short_id = 65535;
    return later < earlier && earlier <= last_short_id ? later + last_short_id - earlier : later - earlier;
}

}  // namespace

void CameraTrack::set_state(CameraState state) {
    state_ = state;
    if (state == CameraState::starting) start_over({});
}

void CameraTrack::start_over(const CameraClock& clock) {
    clock_ = std::make_shared<CameraClock>(clock);
    last_.reset();
    early_readings_.clear();
    intervals_.clear();
}

// Frames pair within a third of the time between two triggers, so a smaller error has mixed none.
void CameraTrack::give_up_clock_if_refuted_by(ClockReading reading) {
    constexpr Milliseconds usual_interval(15);
    if (clock_->is_refuted_by(reading, shortest_interval().value_or(usual_interval) / 3)) {
        clock_->give_up();
        clock_ = std::make_shared<CameraClock>(clock_->successor(reading.arrival));
    }
}

void CameraTrack::add(Capture capture) {
    const Capture::Leader leader = capture.leader.value();
    if (last_ && leader.time < last_->time) start_over(clock_->successor(capture.arrival));
    const std::uint64_t lost = lost_before(leader);
    if (last_) intervals_.add((leader.time - last_->time) / static_cast<std::int64_t>(lost + 1));
    if (last_ && ids_from(last_->id, leader.id) == lost + 1) lost_frames_ += lost;
    last_ = leader;
    has_had_frames_ = true;
    const ClockReading own{leader.time, leader.arrival.value_or(capture.arrival)};
    give_up_clock_if_refuted_by(own);
    clock_->note_frame(own, intervals_.empty() ? std::nullopt : std::optional(intervals_.values().back()),
                       shortest_interval());
    // A clock that has had only one frame is not confirmed, so none of these can refute it.
    for (const ClockReading reading : early_readings_.values()) note_clock(reading);
    early_readings_.clear();
    const std::uint64_t reported = std::min(lost, std::exchange(unnumbered_, 0));
    waiting_.push_back(
        {std::move(capture), clock_, leader.time, lost - reported, shortest_interval(), count_ += lost + 1});
}

void CameraTrack::add_unnumbered(Capture capture) {
    const auto clock = std::make_shared<CameraClock>();
    clock->note_frame({.arrival = capture.arrival});
    ++unnumbered_;
    waiting_.push_back({std::move(capture), clock});
}

// Some cameras give it in other units than their frames' timestamps.
void CameraTrack::note_clock(ClockReading reading) {
    constexpr std::chrono::seconds longest_readout(1);
    if (clock_->is_set()) {
        if (std::chrono::abs(clock_->time_of(reading.time) - reading.arrival) >= longest_readout) return;
        give_up_clock_if_refuted_by(reading);
    }
    if (!clock_->is_set()) return early_readings_.add(reading);
    clock_->note_asked(reading);
}

// A stream must not go on across a break, even where nothing says how much is missing.
std::uint64_t CameraTrack::lost_before(const Capture::Leader& leader) const {
    const std::uint64_t unknown = is_line_scan_ && has_had_frames_ ? 1 : 0;
    if (!last_) return unknown;
    constexpr std::uint64_t most_lost = 30'000;
    const std::uint64_t lost = ids_from(last_->id, leader.id) - 1;
    const CameraTime passed = leader.time - last_->time;
    if (intervals_.empty()) return lost < most_lost ? lost : unknown;

    constexpr std::ptrdiff_t steady_run = 5;
    const auto count = std::min(std::ssize(intervals_.values()), steady_run);
    const auto [shortest, longest] = std::ranges::minmax(
        std::ranges::subrange(intervals_.values().end() - count, intervals_.values().end()));
    const bool counter_was_reset =
        lost >= most_lost || static_cast<std::int64_t>(lost) * shortest > 100 * passed;
    if (counter_was_reset) return unknown;
    // No belt slows down so suddenly, so the camera has left lines out without counting them.
    const bool is_steady = count == steady_run && 10 * longest < 11 * shortest;
    return is_line_scan_ && is_steady && 4 * passed > 7 * longest ? std::max(lost, unknown) : lost;
}

}  // namespace oresight
