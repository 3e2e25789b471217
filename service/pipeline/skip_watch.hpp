#pragma once

#include <optional>

#include "service/domain/alarms.hpp"
#include "service/domain/frame.hpp"

namespace oresight {

/// Notices the trigger numbers that neither camera delivered. One thread at a time uses it.
class SkipWatch {
public:
    SkipWatch(AlarmSwitch alarm, Milliseconds pair_timeout)
        : alarm_(std::move(alarm), std::chrono::minutes(10)), pair_timeout_(pair_timeout) {}

    void note(const Frame& frame);
    void listened(Clock::duration time);
    [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

private:
    struct Hole {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        Clock::time_point since;
    };
    void fill(std::uint64_t id);

    LingeringAlarm alarm_;
    Milliseconds pair_timeout_;
    /// It stands still while the sources are held up.
    Clock::time_point listened_;

    std::optional<std::uint64_t> highest_id_;
    Each<Side, std::uint64_t> last_ids_{};
    /// The other camera has started over, and this one's frames from before that are still coming.
    Each<Side, bool> is_on_old_counter_{};
    int steps_of_one_ = 0;
    std::vector<Hole> holes_;
    std::uint64_t skipped_ = 0;
};

}  // namespace oresight
