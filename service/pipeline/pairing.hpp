#pragma once

#include <deque>
#include <list>
#include <unordered_map>

#include "service/pipeline/pair.hpp"

namespace oresight {

/// Matches frames by id, and closes each pair exactly once. It has no clock and no threads: its owner
/// tells it how long each camera has been listened to.
class Pairing {
public:
    using SharedPair = std::shared_ptr<Pair>;

    /// Time is reported every `tick`, which is added so that no frame waits less than `timeout`.
    Pairing(Milliseconds timeout, Clock::duration tick) : timeout_(timeout), patience_(timeout + tick) {}

    /// The pair that the frame joins or starts. Null for a partner that comes too late and is not inspected.
    SharedPair add(Frame& frame, const SharedRecipe& recipe);

    void listened_to(Side side, Clock::duration time);
    void expect(const Frame& unfinished);
    /// Faults every lone frame but the files, which can wait for the next start.
    void give_up();

    /// Pairs leave in the order in which they were closed, each once it is inspected.
    SharedPair take_finished();

private:
    /// A lone frame, or for one more timeout, the memory of one.
    struct Wait {
        std::string id;
        Side awaited = Side::back;
        Clock::duration deadline{};
        SharedPair pair;  ///< null once it has timed out
        bool is_stale = false;
        std::optional<FileHistory> history;
        std::optional<std::uint64_t> asking_connection;
        std::shared_ptr<Record> fault;
    };
    using Position = std::list<Wait>::iterator;

    [[nodiscard]] bool is_of_another_batch(const Wait& wait, const Frame& frame) const;
    void displace(Position wait, const Frame& newcomer);
    void start_waiting(const SharedPair& pair, const Frame& first);
    void restart(Position wait);
    void forget(Position wait);
    void time_out(Position wait);
    void close_late_partner(const Wait& wait, Frame& frame);

    Milliseconds timeout_;
    Clock::duration patience_;
    Each<Side, Clock::duration> listened_{};
    Each<Side, std::list<Wait>> waits_;  // by the awaited side, earliest deadline first
    std::unordered_map<std::string, Position> by_id_;
    std::deque<SharedPair> closed_;
};

}  // namespace oresight
