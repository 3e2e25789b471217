#pragma once

#include <cstddef>

#include "service/base/time.hpp"

namespace oresight::mqtt {

/// Infers why a broker closes connections without a word. One such end may be chance, so each cause needs
/// several.
class HangUps {
public:
    void note_start(Clock::time_point now) { started_ = now; }
    /// `pending_status_bytes` is 0 unless a status may have caused it.
    void note_end(Clock::time_point now, bool was_working, std::size_t pending_status_bytes);
    void note_status_delivered() { ends_on_status_ = 0; }
    /// For a failure of another kind.
    void forget_streak() { early_ends_ = 0; }

    /// Two clients with one id throw each other out in turn.
    [[nodiscard]] bool suggest_rival(Clock::time_point now) const;
    /// The size of the status that ended the last connections, while none should be tried. Otherwise 0.
    [[nodiscard]] std::size_t fatal_status_bytes(Clock::time_point now) const;

private:
    Clock::time_point started_;
    int early_ends_ = 0;
    int ends_on_status_ = 0;
    std::size_t status_bytes_ = 0;
    Clock::time_point next_try_of_status_;
};

}  // namespace oresight::mqtt
