#include "service/eject/bank.hpp"

#include <gmock/gmock.h>

#include <latch>

namespace oresight::test {
namespace {

/// Its first `fire` keeps the bank's thread until the test lets it go.
class StuckDriver final : public eject::ValveDriver {
public:
    void connect() override {}
    void close_all() override {}
    Clock::time_point fire(std::span<const eject::Pulse> /*pulses*/) override {
        if (!std::exchange(was_called_, true)) is_stuck.count_down();
        is_let_go.wait();
        return Clock::now();
    }
    [[nodiscard]] Pace pace() const override { return {}; }
    [[nodiscard]] Clock::time_point next_call() const override {
        return was_called_ ? Clock::now() + eject::keep_alive_period : Clock::time_point();
    }

    std::latch is_stuck{1};
    std::latch is_let_go{1};

private:
    bool was_called_ = false;
};

TEST(Bank, AShortHoldWithholdsTheShotsUpToItsEndAndNoOthers) {
    auto owned = std::make_unique<StuckDriver>();
    StuckDriver& driver = *owned;
    eject::Bank bank({.speed_m_s = 1}, {}, std::move(owned));
    const auto shoot = [&](std::uint64_t number) {
        bank.add(
            {.number = number,
             .speed_m_s = 1,
             .fates = {ShotFate::passed},
             .shots = {{.piece = {number}, .period = {Clock::now(), Clock::now() + std::chrono::hours(1)}}}});
    };
    driver.is_stuck.wait();
    shoot(1);
    bank.hold(true);
    shoot(2);
    bank.hold(false);
    shoot(3);
    driver.is_let_go.count_down();
    while (bank.report().pieces[ShotFate::withheld] == 0) std::this_thread::yield();
    bank.stop();
    EXPECT_EQ(bank.report().pieces[ShotFate::withheld], 2);
    EXPECT_EQ(bank.report().pieces[ShotFate::fired], 1);
}

}  // namespace
}  // namespace oresight::test
