#pragma once

#include <deque>
#include <list>
#include <unordered_map>

#include "service/pipeline/cadence.hpp"
#include "service/pipeline/pair.hpp"
#include "service/pipeline/recent_ids.hpp"

namespace oresight {

/// Matches frames by id, and closes each pair exactly once. It has no clock and no threads: its owner
/// tells it the time, and how long each camera has been listened to.
///
/// Where ids come round again, a lone frame would take the next lap's partner, and so would every frame after
/// it. So a match whose times do not fit is held for a moment, to see whether the true partner comes.
class Pairing {
public:
    struct Settings {
        int cameras = 2;
        Milliseconds timeout{};
        /// Listening is reported this often, which is added so that no frame waits less than `timeout`.
        Clock::duration tick{};
        Clock::duration longest_hold{};
    };

    explicit Pairing(const Settings& settings) : settings_(settings) {}

    /// A frame that has a partner gets its `treatment`.
    void add(const SharedHalf& half, Clock::time_point now);
    void expect(const Frame& unfinished);
    void listened_to(Side side, Clock::duration time);

    /// When `release_held` will next have something to do.
    [[nodiscard]] Clock::time_point next_release() const;
    void release_held(Clock::time_point now);
    /// Faults every lone frame but those that can wait for the next start.
    void give_up();

    /// Pairs leave in the order in which they were closed, each once it is inspected. Stale ones hold up no
    /// other.
    std::optional<Pair> take_finished();
    [[nodiscard]] std::uint64_t late_partners() const { return late_partners_; }

private:
    /// A lone frame, or for one more timeout, the memory of one.
    struct Wait {
        std::string id;
        Side awaited = Side::back;
        Clock::duration deadline{};
        std::uint64_t turn = 0;
        bool id_recurs = false;
        SharedHalf first;  ///< null once it has timed out
        /// A partner that is being held.
        SharedHalf candidate;
        Clock::time_point held_until;
    };
    using Position = std::list<Wait>::iterator;

    void start_waiting(const SharedHalf& half, bool id_recurs = false);
    void part_batches(Position wait, const SharedHalf& later, Clock::time_point now);
    void meet(Position wait, const SharedHalf& partner, Clock::time_point now);
    [[nodiscard]] bool is_of_another_batch(const Wait& wait, const Frame& frame) const;
    [[nodiscard]] bool may_be_of_another_lap(const Wait& wait, const Frame& partner) const;
    [[nodiscard]] bool is_better_partner(const Wait& wait, const Frame& newcomer) const;
    [[nodiscard]] bool is_doubtful(const Wait& wait) const;

    void make_way(const Frame& newcomer);
    void complete(Position wait);
    void close_alone(const SharedHalf& half, Fault fault);
    void close(Pair pair);
    void time_out(Position wait);
    void restart(Position wait);
    void forget(Position wait);

    const Settings settings_;
    Each<Side, Clock::duration> listened_{};
    Each<Side, std::list<Wait>> waits_;  // by the awaited side, earliest deadline first
    std::unordered_map<std::string, Position> by_id_;
    std::deque<Position> held_;  // oldest first
    std::deque<Pair> closed_;
    std::deque<Pair> closed_stale_;

    Cadence cadence_;
    std::uint64_t turns_ = 0;
    std::uint64_t newest_complete_turn_ = 0;
    /// Not every source remembers them: a socket does not, nor does a folder whose files are deleted.
    RecentIds recent_ids_;
    std::uint64_t late_partners_ = 0;
};

}  // namespace oresight
