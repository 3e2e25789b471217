#include "service/sources/socket/stream_age.hpp"

namespace oresight {

void StreamAge::note_read(std::size_t bytes) {
    read_ += bytes;
    while (looks_.size() > 1 && looks_[1].end <= read_) looks_.pop_front();
}

void StreamAge::note_unread(std::size_t bytes, Clock::time_point now) {
    // With less than this waiting, no socket's buffer was full.
    constexpr std::size_t fewest_bytes_when_full = 32'768;
    constexpr Clock::duration longest_catching_up = std::chrono::seconds(10);
    const Clock::duration absence = now - looks_.back().time;
    if (absence > long_absence_ && bytes >= fewest_bytes_when_full && now >= held_until_) {
        held_from_ = looks_.back().time;
        // A sender that never pauses gives no sign of having caught up.
        held_until_ = now + std::min(2 * absence, longest_catching_up);
    }
    looks_.push_back({read_ + bytes, now});
    note_read(0);
}

void StreamAge::note_idle(Clock::time_point from, Clock::time_point until) {
    if (until <= looks_.back().time) return;
    looks_ = {{read_, until}};
    if (until - from > Milliseconds(1)) held_until_ = Clock::time_point::min();
}

bool StreamAge::wants_look(Clock::time_point now) const {
    return looks_.back().end <= read_ || now - looks_.back().time > Microseconds(200);
}

std::optional<Clock::time_point> StreamAge::held_up_since(Clock::time_point now) const {
    return now < held_until_ ? std::optional(held_from_) : std::nullopt;
}

}  // namespace oresight
