#include "service/eject/handshake.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

using eject::Action;
using eject::Policy;

Result result_at(Clock::time_point exposure, Decision decision = Decision::reject, Seq seq = 1) {
    Result result{.outcome = Verdict{decision},
                  .publication = Publication{.seq = seq, .exposure = exposure, .due = exposure + 40ms}};
    if (decision == Decision::fault) result.outcome = Fault();
    return result;
}

TEST(EjectionPolicy, FiresOnlyInTimeAndAsItsActionsSay) {
    const Result waste = result_at(some_time);
    const Result fault = result_at(some_time, Decision::fault);
    Result doubted = waste;
    doubted.suspect = "camera_dark";
    const auto firings = [&](const Policy& policy, Milliseconds age) {
        return std::array{policy.fires(waste, some_time + age), policy.fires(fault, some_time + age),
                          policy.fires(doubted, some_time + age)};
    };
    EXPECT_THAT(firings({}, 0ms), ElementsAre(false, false, false));
    EXPECT_THAT(firings({Decision::reject}, 40ms), ElementsAre(true, false, false));
    EXPECT_THAT(firings({Decision::accept, Action::eject, Action::eject}, 40ms),
                ElementsAre(false, true, true));
    EXPECT_THAT(firings({Decision::reject, Action::eject, Action::decide}, 41ms),
                ElementsAre(false, false, false));
    EXPECT_THAT(firings({Decision::reject, Action::eject, Action::decide, Action::pass, 10ms}, 11ms),
                ElementsAre(false, false, false));
}

TEST(EjectionPolicy, TreatsMixedPiecesAsItsActionSays) {
    Result mixed = result_at(some_time, Decision::mixed);
    std::get<Verdict>(mixed.outcome).pieces =
        std::make_shared<std::vector<Piece>>(std::vector<Piece>{{.area = 30, .decision = Decision::accept},
                                                                {.area = 10, .decision = Decision::reject},
                                                                {.area = 10, .decision = Decision::reject}});
    const auto firings = [&](Action action) {
        return std::pair(Policy{.eject_on = Decision::accept, .on_mixed = action}.fires(mixed, some_time),
                         Policy{.eject_on = Decision::reject, .on_mixed = action}.fires(mixed, some_time));
    };
    EXPECT_EQ(firings(Action::pass), std::pair(false, false));
    EXPECT_EQ(firings(Action::eject), std::pair(true, true));
    EXPECT_EQ(firings(Action::decide), std::pair(true, false));
}

class PlcHandshake : public testing::Test {
protected:
    static constexpr eject::Handshake::Client plc = 1;
    static constexpr eject::Handshake::Client display = 2;

    void add(Seq seq, Milliseconds age = 0ms) {
        handshake.add(result_at(now - age, Decision::reject, seq), now);
    }
    /// The `seq` of each result that the PLC gets.
    std::vector<Seq> take_all() {
        std::vector<Seq> taken;
        while (const auto offer = handshake.show(plc, now).offer) {
            taken.push_back(offer->result.publication->seq);
            handshake.acknowledge(offer->ticket, plc, now);
        }
        return taken;
    }
    eject::Handshake::Losses losses() { return handshake.losses(now).value(); }

    Clock::time_point now = some_time;
    Alarms alarms;
    eject::Handshake handshake{{Decision::reject}, 3, 0, {alarms, "plc_too_slow"}};
};

TEST_F(PlcHandshake, ResultsThatCameLateDisplaceNoneAndAreNobodysFault) {
    add(1);
    for (Seq seq = 2; seq < 1000; ++seq) add(seq, 1h);
    add(1000);
    EXPECT_THAT(take_all(), ElementsAre(1, 1000, 999));
    EXPECT_EQ(losses().missed + losses().read_late, 0);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
}

TEST_F(PlcHandshake, WhatOverflowsOrGrowsOldIsMissedUntilTheAlarmEnds) {
    for (Seq seq = 1; seq <= 4; ++seq) add(seq);
    now += 1001ms;
    add(5);
    EXPECT_THAT(take_all(), ElementsAre(5));
    EXPECT_EQ(losses().missed, 4);
    EXPECT_THAT(names_of_active(alarms), ElementsAre("plc_too_slow"));
    now += 11s;
    add(6);
    take_all();
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
}

TEST_F(PlcHandshake, ALateReadCountsOnceWhoeverLookedBefore) {
    std::uint64_t expected = 0;
    for (const auto earlier :
         {std::optional(display), std::optional<eject::Handshake::Client>(), std::optional(display)}) {
        add(1);
        handshake.show(earlier, now);
        now += 41ms;
        EXPECT_FALSE(handshake.show(plc, now).offer.value().ejects);
        take_all();
        EXPECT_EQ(losses().read_late, ++expected);
    }
}

TEST_F(PlcHandshake, APlcThatReadInTimeMayAcknowledgeLater) {
    add(1);
    EXPECT_TRUE(handshake.show(plc, now).offer.value().ejects);
    now += 41ms;
    handshake.show(display, now);
    EXPECT_THAT(take_all(), ElementsAre(1));
    EXPECT_EQ(losses().read_late, 0);
}

}  // namespace
}  // namespace oresight::test
