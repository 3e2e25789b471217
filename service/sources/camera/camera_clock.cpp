#include "service/sources/camera/camera_clock.hpp"

namespace oresight {
namespace {

/// No backlog holds up so many of the last frames by just the same time.
constexpr std::size_t prompt_frames_to_confirm = 16;

}  // namespace

void CameraClock::note_frame(ClockReading frame, std::optional<CameraTime> interval) {
    constexpr Milliseconds short_silence(30);
    constexpr Milliseconds long_silence(300);
    const CameraTime room = interval.value_or(short_silence);
    const Clock::duration delay =
        quickest_ ? frame.arrival - latest_by(*quickest_, frame.time) : Clock::duration();
    if (-delay > room / 8) {
        were_prompt_.reset();
        frames_ = 0;
    }
    if (frames_++ == 0) quiet_from_ = frame.arrival + short_silence;
    if (room < short_silence) quiet_from_ = frame.arrival + long_silence;
    (were_prompt_ <<= 1)[0] = delay <= room / 4;
    if (delay <= Clock::duration::zero()) quickest_ = frame;
    if (were_prompt_[0] && were_prompt_.count() >= prompt_frames_to_confirm) {
        confirmed_ = {frame.time, time_of(frame.time)};
    }
}

CameraClock CameraClock::give_up(Clock::time_point now) {
    is_given_up_ = true;
    CameraClock next;
    if (asked_) next.awaits_asking_until_ = now + std::chrono::seconds(1);
    return next;
}

// A few frames will do once a silence shows that no backlog stands behind them.
Clock::time_point CameraClock::sure_from(CameraTime reading, Clock::duration tolerance) const {
    const auto asked = asked_ ? Clock::time_point() : awaits_asking_until_;
    if (const auto doubt = doubt_at(reading)) return *doubt <= tolerance ? asked : Clock::time_point::max();
    const bool has_few = frames_ < 2 * prompt_frames_to_confirm && 2 * were_prompt_.count() >= frames_;
    return has_few ? std::max(quiet_from_, asked) : Clock::time_point::max();
}

}  // namespace oresight
