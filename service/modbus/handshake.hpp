#pragma once

#include <deque>
#include <mutex>

#include "service/core/tally.hpp"
#include "service/modbus/settings.hpp"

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
    /// All of one moment.
    struct View {
        std::optional<Offer> offer;
        std::size_t waiting = 0;
        bool has_overrun = false;
        std::uint64_t missed = 0;
        Tally tally;
    };

    /// Tickets go on from `first_seq`, so that a restart does not begin with the same ones again.
    Handshake(const Rules& rules, Seq first_seq);

    void add(const Result& result);
    /// Only a result that has been shown can be acknowledged.
    View show();
    void acknowledge(std::uint16_t ticket);
    void clear_overrun();
    [[nodiscard]] std::uint64_t missed();

private:
    struct Entry {
        Result result;
        std::uint16_t ticket = 0;
        Clock::time_point queued;
        bool was_shown = false;
    };

    void drop_stale();

    const Rules rules_;
    std::mutex mutex_;
    std::deque<Entry> queue_;
    std::uint16_t last_ticket_;
    bool has_overrun_ = false;
    std::uint64_t missed_ = 0;
    Tally tally_;
};

}  // namespace oresight::modbus
