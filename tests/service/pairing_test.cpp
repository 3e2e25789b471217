#include "service/pipeline/pairing.hpp"

#include <random>

#include "service/pipeline/skip_watch.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

using enum Side;

class PairingRules : public testing::Test {
protected:
    SharedHalf add(Frame frame, bool is_inspected = true) {
        auto half = std::make_shared<Half>(Half{std::move(frame)});
        pairing.release_held(now);
        pairing.add(half, now);
        if (!half->treatment) half->treatment = std::make_shared<Treatment>();
        if (is_inspected) half->finding.emplace();
        return half;
    }
    SharedHalf add(const std::string& id, Side side, bool is_inspected = true) {
        return add({.id = id, .side = side, .origin = id, .exposure = now}, is_inspected);
    }
    std::vector<std::string> finished() {
        std::vector<std::string> results;
        while (const auto pair = pairing.take_finished()) {
            results.push_back(pair->any_half().frame.id);
            if (pair->is_late_partner) results.back() += " late";
            if (pair->is_doubtful) results.back() += " doubtful";
            if (pair->fault) results.back() += fmt::format(" {}", name_of(pair->fault->code));
        }
        return results;
    }

    Clock::time_point now = some_time;
    Pairing pairing{{.timeout = 100ms, .longest_hold = 25ms}};
};

TEST_F(PairingRules, ACompletePairNeverWaitsForAnIncompleteOne) {
    add("1", front);
    add("2", back);
    add("2", front);
    EXPECT_THAT(finished(), ElementsAre("2"));
    add("1", back);
    EXPECT_THAT(finished(), ElementsAre("1"));
}

TEST_F(PairingRules, PairsLeaveInTheOrderInWhichTheyBecameCompleteButStaleOnesHoldUpNone) {
    for (const Side side : both_sides) add({.id = "0", .side = side, .is_stale = true}, false);
    add("1", front);
    const auto slow = add("1", back, false);
    add("2", front);
    add("2", back);
    EXPECT_THAT(finished(), IsEmpty());
    slow->finding.emplace();
    EXPECT_THAT(finished(), ElementsAre("1", "2"));
}

TEST_F(PairingRules, OnlyTimeSpentListeningToTheMissingSideCounts) {
    add("1", front);
    pairing.listened_to(front, 1h);
    pairing.listened_to(back, 99ms);
    pairing.expect({"1", back});
    pairing.listened_to(back, 99ms);
    EXPECT_THAT(finished(), IsEmpty());
    pairing.listened_to(back, 1ms);
    EXPECT_THAT(finished(), ElementsAre("1 missing_back"));
}

TEST_F(PairingRules, APartnerIsLateForOneMoreTimeoutAndThenStartsANewPair) {
    add("1", back);
    add("2", back);
    pairing.listened_to(front, 100ms);
    pairing.listened_to(front, 99ms);
    add("1", front);
    pairing.listened_to(front, 1ms);
    add("2", front);
    add("2", back);
    EXPECT_THAT(finished(), ElementsAre("1 missing_front", "2 missing_front", "1 late", "2"));
    EXPECT_EQ(pairing.late_partners(), 1);
}

TEST_F(PairingRules, ASecondFrameFaultsTheFirstAndTheFirstFramePinsTheTreatment) {
    add("1", front);
    const auto second = add("1", front);
    EXPECT_EQ(add("1", back)->treatment, second->treatment);
    EXPECT_THAT(finished(), ElementsAre("1 duplicate", "1"));
}

TEST_F(PairingRules, AFrameThatIsBeingReplacedNeverMeetsTheNewPartner) {
    add("1", front);
    pairing.expect({"1", front});
    add("1", back);
    EXPECT_THAT(finished(), ElementsAre("1 duplicate"));
}

TEST_F(PairingRules, FilesFromBeforeTheStartPairOnlyWithinTheirBatch) {
    const auto add_file = [&](const std::string& id, Side side, Milliseconds written, bool is_stale,
                              bool reuses_id) {
        add({.id = id,
             .side = side,
             .exposure = now + written,
             .is_stale = is_stale,
             .reuses_id = reuses_id});
    };
    for (const char* id : {"soon", "copied", "reused", "live"}) add_file(id, front, 0ms, true, false);
    add_file("soon", back, 100ms, false, true);
    add_file("copied", back, 101ms, true, false);
    add_file("reused", back, 101ms, true, true);
    add_file("live", back, 101ms, false, false);
    add_file("live", front, 102ms, false, false);
    EXPECT_THAT(finished(), testing::UnorderedElementsAre("soon", "copied", "reused missing_back",
                                                          "live missing_back", "live"));

    add_file("overtaking", back, 500ms, false, false);
    add_file("overtaking", front, 0ms, true, false);
    add_file("overtaking", front, 501ms, false, false);
    EXPECT_THAT(finished(), testing::UnorderedElementsAre("overtaking missing_back", "overtaking"));
}

TEST_F(PairingRules, AFrameThatIsOnlyOutOfOrderPairsAfterAMoment) {
    add("1", front);
    now += 50ms;
    for (const Side side : both_sides) add("2", side);
    add("1", back);
    EXPECT_THAT(finished(), ElementsAre("2"));
    EXPECT_EQ(pairing.next_release(), now + 25ms);
    pairing.release_held(now + 25ms);
    EXPECT_THAT(finished(), ElementsAre("1"));
}

TEST_F(PairingRules, TwoLossesInARowUnderOneNameAreDoubtful) {
    for (int trigger = 0; trigger < 8; ++trigger, now += 50ms) {
        if (trigger != 5) add("1", front);
        if (trigger != 6) add("1", back);
    }
    EXPECT_THAT(finished(), ElementsAre("1", "1", "1", "1", "1", "1 doubtful", "1"));
}

TEST_F(PairingRules, HalvesOfTwoLapsAreDoubtfulThoughTheirSourceHasForgottenTheName) {
    for (int trigger = 0; trigger < 15; ++trigger, now += 20ms) {
        if (trigger != 7) add(std::to_string(trigger % 5), front);
        if (trigger != 12) add(std::to_string(trigger % 5), back);
    }
    EXPECT_THAT(finished(), testing::Contains("2 doubtful"));
}

struct Rotation {
    int names;
    Milliseconds gap;
    int lost_trigger;
    Side lost_side;
};

/// Returns the faults and the pairs of two stones among 60 triggers, 50 ms apart, of which one loses a frame.
std::pair<int, int> faults_and_mixed_pairs(const Rotation& rotation, Milliseconds timeout) {
    Pairing pairing({.timeout = timeout, .longest_hold = timeout / 4});
    std::minstd_rand random;
    std::multimap<Clock::time_point, Frame> frames;
    for (int trigger = 0; trigger < 60; ++trigger) {
        for (const Side side : both_sides) {
            if (trigger == rotation.lost_trigger && side == rotation.lost_side) continue;
            const auto time = some_time + trigger * 50ms + (side == back ? rotation.gap : 0ms) +
                              Microseconds(random() % 500);
            frames.emplace(time, Frame{.id = std::to_string(trigger % rotation.names),
                                       .side = side,
                                       .number = trigger,
                                       .exposure = time});
        }
    }
    std::pair<int, int> counts;
    for (auto now = some_time - 1s; now < some_time + 10s; now += 1ms) {
        for (; !frames.empty() && frames.begin()->first <= now; frames.erase(frames.begin())) {
            pairing.add(std::make_shared<Half>(Half{frames.begin()->second, nullptr, Finding()}), now);
        }
        for (const Side side : both_sides) pairing.listened_to(side, 1ms);
        pairing.release_held(now);
        while (const auto pair = pairing.take_finished()) {
            if (pair->fault || pair->is_late_partner) {
                ++counts.first;
            } else if (pair->halves[front]->frame.number != pair->halves[back]->frame.number) {
                ++counts.second;
            }
        }
    }
    return counts;
}

TEST(NamesInRotation, OneLostFrameIsOneFaultAndMixesNoPair) {
    // The shorter timeout ends between two laps of ten names.
    for (const Milliseconds timeout : {2000ms, 400ms}) {
        for (const int names : {1, 2, 10}) {
            for (const Milliseconds gap : {0ms, 1ms, 20ms, -20ms}) {
                for (const int lost : {0, 3, 25}) {
                    for (const Side side : both_sides) {
                        // That is just what a healthy line with a gap of 30 ms looks like.
                        if (names == 1 && gap == -20ms && lost == 0 && side == back) continue;
                        EXPECT_EQ(faults_and_mixed_pairs({names, gap, lost, side}, timeout), std::pair(1, 0))
                            << names << " names, gap " << gap.count() << ", " << name_of(side) << " " << lost
                            << " lost, timeout " << timeout.count();
                    }
                }
            }
        }
    }
}

TEST(NamesInRotation, AGapOfMostOfATriggerMixesNoPair) {
    for (const int names : {1, 2}) {
        for (const Milliseconds gap : {26ms, 30ms, 42ms}) {
            EXPECT_EQ(faults_and_mixed_pairs({names, gap, -1, front}, 2000ms), std::pair(0, 0))
                << gap.count();
            EXPECT_EQ(faults_and_mixed_pairs({names, gap, 25, front}, 2000ms), std::pair(1, 0))
                << gap.count();
        }
    }
}

TEST(SkipWatch, FollowsAShortCounterAcrossItsWrapThoughOneCameraLags) {
    Alarms alarms;
    SkipWatch watch({alarms, "triggers_skipped"}, 100ms);
    for (int trigger = 30; trigger < 900; ++trigger) {
        for (const auto& [side, own] : {std::pair(Side::front, trigger), {Side::back, trigger - 30}}) {
            if (own != 300) watch.note({.side = side, .number = own % 256});
        }
        watch.listened(1ms);
    }
    EXPECT_EQ(watch.skipped(), 1);
}

TEST(SkipWatch, CountsNumbersThatNeitherCameraDelivered) {
    Alarms alarms;
    SkipWatch watch({alarms, "triggers_skipped"}, 100ms);
    for (const int number : {1, 2, 3, 4, 8, 6, 9, 50'000, 50'010}) watch.note({.number = number});
    watch.listened(99ms);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
    watch.listened(1ms);
    EXPECT_EQ(watch.skipped(), 2);
    EXPECT_THAT(names_of_active(alarms), ElementsAre("triggers_skipped"));
    watch.listened(11min);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
}

}  // namespace
}  // namespace oresight::test
