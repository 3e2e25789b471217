#pragma once

#include <deque>
#include <mutex>
#include <set>

#include "service/domain/alarms.hpp"
#include "service/domain/fate.hpp"
#include "service/domain/tally.hpp"
#include "service/eject/policy.hpp"

namespace oresight::eject {

/// One lane's results on their way to its PLC, in memory. Each that comes in time is either acknowledged or
/// counted as missed. Those that are late from the start, or were shed, are offered only while no other
/// waits. Any thread may call it.
class Handshake {
public:
    /// Tells connections apart.
    using Client = std::uint64_t;

    struct Offer {
        Result result;
        /// Never 0, and never that of the result before.
        std::uint16_t ticket = 0;
        Milliseconds age{};
        bool is_late = false;
        bool ejects = false;
    };
    struct Losses {
        std::uint64_t missed = 0;
        /// In time when they came, and late when the PLC first read them.
        std::uint64_t read_late = 0;
    };
    /// All of one moment.
    struct View {
        std::optional<Offer> offer;
        std::size_t waiting = 0;
        bool has_overrun = false;
        Losses losses;
        Tally tally;
    };

    /// Tickets go on from `first_seq`, so that a restart does not begin with the same ones again.
    Handshake(const Policy& policy, std::size_t capacity, Seq first_seq, AlarmSwitch alarm);

    void add(const Result& result, Clock::time_point now);
    /// `reader` is set where a client reads the verdict itself, and not only the lane's state.
    View show(std::optional<Client> reader, Clock::time_point now);
    /// Only a result that has been shown can be acknowledged.
    void acknowledge(std::uint16_t ticket, Client client, Clock::time_point now);
    void clear_overrun();
    /// Nothing for a lane that has no ejector and whose results nobody has ever taken.
    [[nodiscard]] std::optional<Losses> losses(Clock::time_point now);
    /// Of the results that have left the queue since the last call. Such a lane has none either.
    [[nodiscard]] std::vector<Fates> take_fates(Clock::time_point now);
    /// For a stop: no PLC will take those that still wait.
    void give_up();

private:
    struct Entry {
        Result result;
        std::uint16_t ticket = 0;
        Clock::time_point queued;
        bool gives_way = false;
        bool was_shown = false;
        std::set<Client> read_in_time_by;
        bool was_read_late = false;
        bool is_counted_late = false;
    };

    void note_read(Entry& entry, Client reader, Clock::time_point now);
    void count_late_read(Entry& entry, Clock::time_point now);
    void withdraw_old(Clock::time_point now);
    void withdraw_first(std::deque<Entry>& queue, Clock::time_point now);
    void note_loss(const char* advice, Clock::time_point now);
    void settle_first(std::deque<Entry>& queue, PlcFate fate);
    [[nodiscard]] bool has_plc() const { return policy_.eject_on || plc_; }

    const Policy policy_;
    const std::size_t capacity_;
    std::mutex mutex_;
    LingeringAlarm alarm_;
    /// Its first is on offer.
    std::deque<Entry> queue_;
    std::deque<Entry> spare_;
    std::uint16_t last_ticket_;
    /// The last to acknowledge.
    std::optional<Client> plc_;
    std::vector<Fates> fates_;
    bool has_overrun_ = false;
    Losses losses_;
    Tally tally_;
};

}  // namespace oresight::eject
