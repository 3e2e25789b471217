#pragma once

#include "service/eject/valves/board_clock.hpp"
#include "service/eject/valves/device_link.hpp"
#include "service/eject/valves/valve_driver.hpp"

namespace oresight::eject {

/// A valve board, which gets its pulses ahead of time over UDP, and times them by its own clock.
class Board final : public ValveDriver {
public:
    Board(const DriverSettings& settings, int nozzles) : link_(settings), nozzles_(nozzles) {}

    void connect() override;
    void close_all() override;
    Clock::time_point fire(std::span<const Pulse> pulses) override;
    [[nodiscard]] Pace pace() const override { return {Milliseconds(40), Milliseconds(10)}; }
    [[nodiscard]] Clock::time_point next_call() const override { return next_call_; }
    [[nodiscard]] std::uint64_t resends() const override { return resends_; }

private:
    void send(board::Command command, std::span<const Pulse> pulses = {});
    [[nodiscard]] board::Reply exchange(const board::Request& request);
    [[nodiscard]] std::optional<board::Reply> await_reply(Clock::time_point until) const;

    DeviceLink link_;
    const int nozzles_;
    std::uint32_t session_ = 0;
    std::uint32_t serial_ = 0;
    BoardClock clock_;
    Clock::time_point next_call_;
    std::uint64_t resends_ = 0;
};

}  // namespace oresight::eject
