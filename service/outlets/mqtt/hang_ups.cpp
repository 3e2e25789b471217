#include "service/outlets/mqtt/hang_ups.hpp"

namespace oresight::mqtt {
namespace {

/// Longer than a rival's pause between two tries.
constexpr std::chrono::seconds settled_after(7);
/// Each try costs the connection, and repeats what was in flight.
constexpr std::chrono::minutes status_pause(10);

}  // namespace

void HangUps::note_end(Clock::time_point now, bool was_working, std::size_t pending_status_bytes) {
    if (now - started_ >= settled_after) {
        early_ends_ = 0;
    } else if (was_working) {
        ++early_ends_;
    }
    if (pending_status_bytes > 0 && ++ends_on_status_ >= 2) {
        status_bytes_ = pending_status_bytes;
        next_try_of_status_ = now + status_pause;
    }
}

bool HangUps::suggest_rival(Clock::time_point now) const {
    return early_ends_ >= 3 && now - started_ < settled_after;
}

std::size_t HangUps::fatal_status_bytes(Clock::time_point now) const {
    return now < next_try_of_status_ ? status_bytes_ : 0;
}

}  // namespace oresight::mqtt
