#pragma once

#include <deque>
#include <mutex>

#include "service/domain/alarms.hpp"
#include "service/domain/tally.hpp"
#include "service/outlets/modbus/settings.hpp"

namespace oresight::modbus {

/// One lane's results on their way to its PLC. Each is either acknowledged or counted as missed. Any thread
/// may call it.
class Handshake {
public:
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
        /// In time when published, and late when first read.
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
    Handshake(const Rules& rules, Seq first_seq, AlarmSwitch alarm);

    void add(const Result& result);
    /// Only a result that has been shown can be acknowledged.
    View show();
    void acknowledge(std::uint16_t ticket);
    void clear_overrun();
    /// Nothing for a lane that has no ejector and whose results nobody has ever taken.
    [[nodiscard]] std::optional<Losses> losses();

private:
    struct Entry {
        Result result;
        std::uint16_t ticket = 0;
        Clock::time_point queued;
        bool was_shown = false;
    };

    void drop_stale();
    void note_loss(const char* advice);

    const Rules rules_;
    const AlarmSwitch alarm_;
    std::mutex mutex_;
    bool has_plc_;
    std::optional<Clock::time_point> last_loss_;
    std::deque<Entry> queue_;
    std::uint16_t last_ticket_;
    bool has_overrun_ = false;
    Losses losses_;
    Tally tally_;
};

}  // namespace oresight::modbus
