#include "service/eject/row_clock.hpp"

#include <random>

#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

/// Strips of 32 rows from a camera that is expected to take 2000 rows a second.
class RowClockTest : public testing::Test {
protected:
    /// Returns by how many milliseconds the clock is late.
    double deliver(Seconds delay = {}) {
        taken += to_ticks(32 * period);
        last_arrival = std::max(last_arrival, taken + to_ticks(delay));
        ++number;
        correction = clock.add({number, 32, last_arrival, number}, {500us, 500us});
        return in_ms(clock.last_row() - taken);
    }
    double worst_of(int strips, Seconds most_jitter) {
        double worst = 0;
        for (int strip = 0; strip < strips; ++strip) {
            worst =
                std::max(worst, std::abs(deliver(most_jitter * std::uniform_real_distribution()(random))));
        }
        return worst;
    }

    eject::RowClock clock;
    eject::RowClock::Correction correction;
    Seconds period = 500us;
    Clock::time_point taken = some_time;
    Clock::time_point last_arrival;
    std::uint64_t number = 0;
    std::minstd_rand random{7};
};

TEST_F(RowClockTest, JitterOfFiveMillisecondsMovesItByLessThanOne) {
    period *= 1.0001;
    worst_of(40, 5ms);
    EXPECT_LT(worst_of(5000, 5ms), 1);
}

TEST_F(RowClockTest, FindsARowRateThatIsNotTheExpected) {
    for (const double factor : {0.7, 0.99, 1.01, 1.3}) {
        clock = {};
        period = 500us * factor;
        worst_of(150, 2ms);
        EXPECT_LT(worst_of(500, 2ms), 1) << factor;
        EXPECT_NEAR(clock.period() / period, 1, 0.002) << factor;
    }
}

TEST_F(RowClockTest, StripsThatWereHeldUpKeepTheirTrueTime) {
    worst_of(100, 0ms);
    for (auto delay = 300ms; delay > 0ms; delay -= 12ms) EXPECT_NEAR(deliver(delay), 0, 0.01);
}

TEST_F(RowClockTest, ASenderThatFallsBehindForSecondsMovesNoRow) {
    worst_of(200, 0ms);
    for (const auto lag : {1ms, 6ms}) {
        auto delay = 0ms;
        for (const auto& [strips, growth] : {std::pair(90, lag), {20, 0ms}, {90, -lag}}) {
            for (int strip = 0; strip < strips; ++strip) {
                ASSERT_NEAR(deliver(delay += growth), 0, 0.01) << delay.count();
            }
        }
    }
    EXPECT_LT(worst_of(200, 2ms), 1);
}

TEST_F(RowClockTest, APauseIsSoonFoundEvenIfItsFirstStripIsLate) {
    worst_of(100, 0ms);
    taken += 40ms;
    deliver(10ms);
    worst_of(5, 0ms);
    EXPECT_NEAR(deliver(), 0, 0.01);
}

TEST_F(RowClockTest, FollowsACameraThatStaysSlower) {
    for (const double factor : {1.02, 1.3}) {
        worst_of(200, 2ms);
        period *= factor;
        worst_of(400, 2ms);
        EXPECT_LT(worst_of(200, 2ms), 1) << factor;
    }
}

TEST_F(RowClockTest, StartsOverAfterAPauseAndCorrectsTheStripsSince) {
    worst_of(100, 0ms);
    taken += 60ms;
    while (deliver() < -1 && number < 110) continue;
    EXPECT_EQ(number, 105);
    EXPECT_EQ(correction.from_tag, 101);
    EXPECT_NEAR(in_ms(correction.by), 60, 0.01);
}

TEST_F(RowClockTest, RunsOnAcrossLostStripsButNotAcrossANewCount) {
    worst_of(100, 0ms);
    number += 3;
    taken += 3 * 16ms;
    EXPECT_NEAR(deliver(4ms), 0, 0.01);
    number += 20;
    EXPECT_NEAR(deliver(), 0, 0.01);
    EXPECT_EQ(correction.by, 0ms);
}

}  // namespace
}  // namespace oresight::test
