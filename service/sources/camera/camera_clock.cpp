#include "service/sources/camera/camera_clock.hpp"

namespace oresight {

// Delays are weighed against the time between triggers, since only that decides whether they can mix a pair.
void CameraClock::note_frame(ClockReading frame) {
    constexpr Milliseconds first_wait(30);
    constexpr Milliseconds backlog_wait(300);
    const CameraTime interval = frame.time - std::exchange(last_frame_, frame.time);
    const Clock::duration delay =
        quickest_ ? frame.arrival - latest_by(*quickest_, frame.time) : Clock::duration();
    if (!quickest_ || -delay > interval / 8) {
        were_prompt_.reset();
        frames_ = 0;
    }
    if (frames_++ == 0) quiet_from_ = frame.arrival + first_wait;
    if (quickest_ && interval < first_wait && frames_ <= 2) quiet_from_ = frame.arrival + backlog_wait;
    (were_prompt_ <<= 1)[0] = !quickest_ || delay <= interval / 4;
    if (delay <= Clock::duration::zero()) quickest_ = frame;
}

Clock::time_point CameraClock::settled_from() const {
    if (is_firm()) return {};
    return frames_ < frames_to_be_firm && were_prompt_.count() * 2 >= frames_ ? quiet_from_
                                                                              : Clock::time_point::max();
}

}  // namespace oresight
