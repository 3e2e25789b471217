#pragma once

#include <deque>
#include <optional>

#include "service/base/time.hpp"

namespace oresight {

/// Works out how long a socket's bytes may have waited for its reader, from how many were unread at each
/// look. It errs towards old. It has no clock and no threads.
class StreamAge {
public:
    /// Nothing can have come before `start`. A reader that is away for `long_absence` may hold its sender up.
    StreamAge(Clock::time_point start, Clock::duration long_absence)
        : long_absence_(long_absence), looks_{{0, start}} {}

    void note_read(std::size_t bytes);
    void note_unread(std::size_t bytes, Clock::time_point now);
    /// The reader found nothing to read, and waited for the sender `until` then.
    void note_idle(Clock::time_point from, Clock::time_point until);

    /// Whether a look would tell anything new.
    [[nodiscard]] bool wants_look(Clock::time_point now) const;
    /// The next byte reached the socket no sooner.
    [[nodiscard]] Clock::time_point next_came_after() const { return looks_.front().time; }
    /// Where the sender was held up and has not caught up, its next frame may have waited since then.
    [[nodiscard]] std::optional<Clock::time_point> held_up_since(Clock::time_point now) const;

private:
    /// The bytes from `end` on came after `time`.
    struct Look {
        std::uint64_t end = 0;
        Clock::time_point time;
    };

    const Clock::duration long_absence_;
    std::uint64_t read_ = 0;
    /// The first is the latest that covers the next byte.
    std::deque<Look> looks_;
    Clock::time_point held_from_;
    Clock::time_point held_until_ = Clock::time_point::min();
};

}  // namespace oresight
