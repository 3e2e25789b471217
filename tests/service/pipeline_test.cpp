#include "service/base/text.hpp"
#include "service/pipeline/pairing.hpp"
#include "service/pipeline/trigger_watch.hpp"
#include "service/sources/folder/volume_watch.hpp"
#include "tests/support/files.hpp"

namespace oresight::test {
namespace {

using namespace std::chrono_literals;
using enum Side;
using testing::ElementsAre;
using testing::IsEmpty;

class PairingRules : public testing::Test {
protected:
    void add(const std::string& id, Side side, bool is_inspected = true) {
        Frame frame{id, side, id};
        last = pairing.add(frame, recipe);
        if (last && is_inspected) last->halves[side]->finding.emplace();
    }
    std::vector<std::string> finished() {
        std::vector<std::string> results;
        while (const auto pair = pairing.take_finished()) {
            const Fault* fault = pair->fault ? &*pair->fault : nullptr;
            results.push_back(pair->id + (pair->is_late_partner() ? " late"
                                          : fault != nullptr      ? fmt::format(" {}", name_of(fault->code))
                                                                  : ""));
        }
        return results;
    }

    SharedRecipe recipe = std::make_shared<Recipe>();
    Pairing pairing{100ms, 0ms};
    Pairing::SharedPair last;
};

TEST_F(PairingRules, ACompletePairNeverWaitsForAnIncompleteOne) {
    add("1", front);
    add("2", back);
    add("2", front);
    EXPECT_THAT(finished(), ElementsAre("2"));
    add("1", back);
    EXPECT_THAT(finished(), ElementsAre("1"));
}

TEST_F(PairingRules, PairsLeaveInTheOrderInWhichTheyBecameComplete) {
    add("1", front);
    add("1", back, false);
    const auto slow = last;
    add("2", front);
    add("2", back);
    EXPECT_THAT(finished(), IsEmpty());
    slow->halves[back]->finding.emplace();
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
}

TEST_F(PairingRules, ASecondFrameFaultsTheFirstAndTheFirstFramePinsTheRecipe) {
    add("1", front);
    add("1", front);
    const SharedRecipe pinned = std::exchange(recipe, std::make_shared<Recipe>());
    add("1", back);
    EXPECT_EQ(last->recipe, pinned);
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
                              bool reuses_name) {
        Frame frame{.id = id,
                    .side = side,
                    .is_stale = is_stale,
                    .history = FileHistory{WallTime(written), reuses_name}};
        pairing.add(frame, recipe)->halves[side]->finding.emplace();
    };
    for (const char* id : {"soon", "copied", "reused", "live"}) add_file(id, front, 0ms, true, false);
    add_file("soon", back, 100ms, false, true);
    add_file("copied", back, 101ms, true, false);
    add_file("reused", back, 101ms, true, true);
    add_file("live", back, 101ms, false, false);
    add_file("live", front, 102ms, false, false);
    EXPECT_THAT(finished(),
                ElementsAre("soon", "copied", "reused missing_back", "live missing_back", "live"));
}

std::vector<std::string> names_of_active(const Alarms& alarms) {
    std::vector<std::string> names;
    for (const Alarm& alarm : alarms.active()) names.push_back(alarm.name);
    return names;
}

TEST(TriggerWatch, CountsIdsThatNeitherCameraDelivered) {
    Alarms alarms;
    TriggerWatch watch(alarms, "main", 100ms);
    for (const int id : {1, 2, 3, 4, 8, 6, 9, 50'000, 50'010}) watch.note_frame({std::to_string(id)});
    watch.listened(99ms);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
    watch.listened(1ms);
    EXPECT_EQ(watch.skipped(), 2);
    EXPECT_THAT(names_of_active(alarms), ElementsAre("triggers_skipped"));
    watch.listened(11min);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
}

TEST(TriggerWatch, NoticesACameraThatRunsOneTriggerAhead) {
    Alarms alarms;
    TriggerWatch watch(alarms, "main", 2s);
    Clock::time_point now;
    const auto run = [&](Milliseconds gap) {
        for (int count = 0; count < 12; ++count) {
            now += 100ms;
            watch.note_pair({.halves = {Pair::Half{.arrival = now}, Pair::Half{.arrival = now + gap}}});
        }
        return names_of_active(alarms);
    };
    EXPECT_THAT(run(50ms), IsEmpty());
    EXPECT_THAT(run(-100ms), ElementsAre("cameras_out_of_step"));
    EXPECT_THAT(run(1ms), IsEmpty());
}

TEST(VolumeWatch, WarnsWithTheTimeLeft) {
    Alarms alarms;
    VolumeWatch watch("frames", {alarms, "volume_filling"});
    for (const std::uintmax_t left : {90'000U, 89'999U, 89'998U}) watch.note_free_bytes(left * megabyte);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
    watch.note_free_bytes(87'000 * megabyte);
    EXPECT_THAT(alarms.active().at(0).message, HasSubstr("in about 14 minutes"));
}

TEST(Text, NaturalOrderComparesRunsOfDigitsAsNumbers) {
    const std::vector<std::string> sorted{
        "",   "007", "07",  "7",   "7-2", "7-10", "8", "10", "99999999999999999999999",
        "A1", "a",   "a2b", "a10", "é"};
    for (std::size_t left = 0; left < sorted.size(); ++left) {
        for (std::size_t right = 0; right < sorted.size(); ++right) {
            EXPECT_EQ(naturally_before(sorted[left], sorted[right]), left < right)
                << sorted[left] << " " << sorted[right];
        }
    }
}

TEST(Text, TimesAreUtcUnlessTheyHaveAnOffset) {
    EXPECT_EQ(to_iso(parse_iso("2027-01-02")), "2027-01-02T00:00:00.000000Z");
    EXPECT_EQ(to_iso(parse_iso("2027-01-02 08:15")), "2027-01-02T08:15:00.000000Z");
    EXPECT_EQ(to_iso(parse_iso("2027-01-02T00:15:00.123456+01:00")), "2027-01-01T23:15:00.123456Z");
    for (const char* bad : {"yesterday", "2027-02-30", "2027-01-02T25:00", "02.01.2027"}) {
        EXPECT_THAT(error_from([&] { parse_iso(bad); }), HasSubstr("is not a time"));
    }
}

}  // namespace
}  // namespace oresight::test
