#pragma once

#include <optional>

#include "service/domain/alarms.hpp"
#include "service/pipeline/pair.hpp"

namespace oresight {

/// Notices what no single pair shows: trigger ids that neither camera delivered, and one camera's counter
/// running ahead of the other's, which would pair pictures of different stones. One thread at a time uses it.
class TriggerWatch {
public:
    TriggerWatch(Alarms& alarms, const std::string& lane, Milliseconds pair_timeout);

    void note_frame(const Frame& frame);
    void note_pair(const Pair& pair);
    void listened(Clock::duration time);

    /// Any thread may call this one.
    [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

private:
    struct Hole {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        Clock::duration since{};
    };
    void fill(std::uint64_t id);

    AlarmSwitch skipped_alarm_;
    AlarmSwitch skew_alarm_;
    Milliseconds pair_timeout_;
    Clock::duration listened_{};

    std::optional<std::uint64_t> highest_id_;
    int steps_of_one_ = 0;
    std::vector<Hole> holes_;
    std::atomic<std::uint64_t> skipped_ = 0;
    std::optional<Clock::duration> last_skip_;

    Clock::time_point previous_trigger_;
    int skew_votes_ = 0;  // positive where the front comes first
};

}  // namespace oresight
