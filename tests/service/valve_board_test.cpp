#include "service/eject/valves/board_clock.hpp"
#include "service/simulation/simulated_board.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

namespace board = eject::board;

/// Returns the worst error 50 ms ahead, in microseconds, or nothing where the clock was refused.
std::optional<int> follow(double drift, Microseconds jump = {}) {
    const auto reading = [&](Microseconds time) {
        // It wraps after a second.
        return static_cast<board::Time>(std::llround(static_cast<double>(time.count()) * (1 + drift)) -
                                        1'000'000 + (time > 2s ? jump.count() : 0));
    };
    eject::BoardClock clock;
    int worst = 0;
    for (Microseconds time{}; time < 4s; time += 25ms) {
        // Some replies are held up on their way.
        const Microseconds back = time % 100ms == 50ms ? 9ms : 100us;
        if (!clock.note(reading(time), {some_time + time - 100us, some_time + time + back})) {
            return std::nullopt;
        }
        worst = std::max(worst, std::abs(static_cast<int>(clock.reading_at(some_time + time + 50ms) -
                                                          reading(time + 50ms))));
    }
    return worst;
}

TEST(BoardClock, FollowsDriftAcrossItsWrapAndRefusesWhatItCannot) {
    EXPECT_LT(follow(0).value(), 100);
    EXPECT_LT(follow(0.002).value(), 300);
    EXPECT_LT(follow(-0.002).value(), 300);
    EXPECT_FALSE(follow(0.01));
    EXPECT_FALSE(follow(-0.01));
    EXPECT_FALSE(follow(0, 2ms));
}

class Firmware : public testing::Test {
protected:
    /// With a pulse of a second on valve 0, where it has a start.
    std::optional<board::Reply> send(Milliseconds time, board::Command command, std::uint32_t session,
                                     std::uint32_t serial, std::optional<Milliseconds> open = {}) {
        board::Request request{{.command = command, .session = session, .serial = serial}};
        if (open) {
            request.header.count = 1;
            request.pulses[0] = {0, static_cast<board::Time>((some_time + *open).time_since_epoch() / 1us),
                                 1'000'000};
        }
        return firmware.answer(bytes_in(request).first(request.bytes()), some_time + time);
    }

    ValveLog valves{2};
    BoardFirmware firmware{valves, 0};
};

TEST_F(Firmware, ServesOneSessionThatBeganWithClosedValves) {
    using enum board::Command;
    EXPECT_EQ(send(0ms, fire, 1, 1, 10ms).value().status, board::Status::no_session);
    EXPECT_EQ(send(0ms, close_all, 1, 2).value().status, board::Status::done);
    EXPECT_EQ(send(1ms, close_all, 2, 1).value().status, board::Status::busy);
    EXPECT_THAT(valves.of(0).all(), IsEmpty());
    EXPECT_EQ(send(600ms, close_all, 2, 2).value().status, board::Status::done);
}

TEST_F(Firmware, DropsWhatIsOldAndClosesAfterASilence) {
    using enum board::Command;
    send(0ms, close_all, 1, 1);
    send(20ms, fire, 1, 2, -500ms);
    const board::Time first = send(30ms, fire, 1, 4, 50ms).value().time;
    EXPECT_EQ(send(35ms, fire, 1, 4, 50ms).value().time, first);
    EXPECT_FALSE(send(35ms, fire, 1, 3, 40ms));
    firmware.tick(some_time + 600ms);
    const Periods open = valves.of(0);
    EXPECT_THAT(open.all(), ElementsAre(Period{some_time + 50ms, some_time + 535ms}));
}

}  // namespace
}  // namespace oresight::test
