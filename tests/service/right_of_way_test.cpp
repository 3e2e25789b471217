#include "service/base/right_of_way.hpp"

#include <gtest/gtest.h>

namespace oresight {
namespace {

using namespace std::chrono_literals;

class TwoCores : public testing::Test {
protected:
    /// Both take such a step in each period. Returns how many periods were granted to both.
    int granted(int periods, Clock::duration step, Clock::duration period) {
        int count = 0;
        for (; periods > 0; --periods) {
            now += period;
            const bool is_first_granted = rule.grants_after(step, first, now);
            count += rule.grants_after(step, second, now) && is_first_granted ? 1 : 0;
        }
        return count;
    }

    RightOfWay rule{2};
    RightOfWay::LongSteps first;
    RightOfWay::LongSteps second;
    Clock::time_point now{1h};
};

TEST_F(TwoCores, GiveRightOfWayToShortStepsThatLeaveAThirdFree) {
    EXPECT_EQ(granted(1000, 600us, 1ms), 1000);
    EXPECT_EQ(granted(1000, 2ms, 50ms), 1000);
    EXPECT_EQ(granted(1, 3ms, 50ms), 1) << "one long step may have been the machine's";
    EXPECT_EQ(granted(1000, 3ms, 50ms), 0);
}

TEST_F(TwoCores, GiveNoneBetweenLongSteps) {
    for (int frame = 0; frame < 100; ++frame) EXPECT_EQ(granted(1, 30ms, 100ms) + granted(2, 10us, 10us), 0);
}

TEST_F(TwoCores, WithdrawItSoonInAnOverloadAndGiveItBackAfterwards) {
    EXPECT_LE(granted(60'000, 1ms, 1ms), 6);
    granted(150, 100us, 1ms);
    EXPECT_EQ(granted(1000, 100us, 1ms), 1000);
}

}  // namespace
}  // namespace oresight
