#include "service/sources/camera/camera_clock.hpp"

namespace oresight {
namespace {

/// No backlog holds up so many of the last frames by just the same time.
constexpr std::size_t prompt_frames_to_confirm = 16;

}  // namespace

void CameraClock::note_frame(ClockReading frame, std::optional<CameraTime> interval,
                             std::optional<CameraTime> shortest) {
    constexpr Milliseconds short_silence(30);
    constexpr Milliseconds long_silence(300);
    const CameraTime room = shortest.value_or(short_silence);
    const Clock::duration delay =
        quickest_ ? frame.arrival - latest_by(*quickest_, frame.time) : Clock::duration();
    if (std::max(-delay, most_drift_in(interval.value_or(room))) > room / 8) {
        were_prompt_.reset();
        frames_ = 0;
    }
    if (frames_++ == 0) quiet_from_ = frame.arrival + short_silence;
    if (interval.value_or(room) < short_silence) quiet_from_ = frame.arrival + long_silence;
    if (delay <= Clock::duration::zero()) quickest_ = frame;
    were_prompt_ <<= 1;
    if (delay > room / 4) return;
    were_prompt_.set(0);
    last_prompt_ = frame.time;
    if (were_prompt_.count() >= prompt_frames_to_confirm) confirmed_ = {frame.time, time_of(frame.time)};
}

CameraClock CameraClock::successor(Clock::time_point now) const {
    CameraClock next;
    if (asked_) next.awaits_asking_until_ = now + std::chrono::seconds(1);
    return next;
}

// A few frames will do once a silence shows that no backlog stands behind them.
std::optional<Clock::time_point> CameraClock::sure_from(CameraTime reading, Clock::duration tolerance) const {
    const auto asked = asked_ ? Clock::time_point() : awaits_asking_until_;
    if (const auto doubt = doubt_at(reading); doubt && *doubt <= tolerance) return asked;
    const bool has_few = frames_ < 2 * prompt_frames_to_confirm && 2 * were_prompt_.count() >= frames_;
    // An older frame may lie far from those few.
    const bool is_near = most_drift_in(reading - quickest_->time) <= tolerance;
    return has_few && is_near ? std::optional(std::max(quiet_from_, asked)) : std::nullopt;
}

}  // namespace oresight
