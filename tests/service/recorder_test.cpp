#include "service/store/recorder.hpp"

#include <SQLiteCpp/Database.h>

#include <future>

#include "service/base/queue.hpp"
#include "tests/support/alarms.hpp"
#include "tests/support/files.hpp"
#include "tests/support/recipient.hpp"

namespace oresight::test {
namespace {

class Recorded : public testing::Test {
protected:
    void submit(Clock::time_point due = Clock::time_point::max(), const std::string& message = "") {
        const Sequence::Turn turn = recorder.sequence().next();
        const Result result{"1", Fault{FaultCode::unreadable, message},
                            Publication{.seq = turn.seq, .due = due}};
        recorder.submit({&lane, std::make_shared<Record>(Record{
                                    turn.seq, turn.previous, {}, "main", "1", "", Decision::fault, result})});
    }

    const Scratch state;
    Alarms alarms;
    MainLane lane;
    Queue<std::string> published;
    Recorder recorder{state.path(), {.stated_bytes = megabyte}, alarms};
    Subscription listening =
        recorder.feed().listen([this](const Record& record) { published.push(record.json); });
};

TEST_F(Recorded, ALockDelaysOnlyPublishingAndWhatBecomesLateMeanwhileSaysSo) {
    SQLite::Database other((state / "journal.db").string(), SQLite::OPEN_READWRITE, 60'000);
    other.exec("BEGIN IMMEDIATE");
    const auto due = Clock::now() + 20ms;
    submit(due);
    submit();
    while (names_of_active(alarms).empty() || Clock::now() <= due) recorder.tick(Clock::now() + 2s);
    EXPECT_THAT(names_of_active(alarms), ElementsAre("journal_slow"));
    EXPECT_EQ(recorder.feed().newest(), 0);

    other.exec("COMMIT");
    const std::string first = published.pop().value();
    EXPECT_THAT(first, HasSubstr("late"));
    EXPECT_EQ(other.execAndGet("SELECT json FROM results WHERE seq = 1 AND decision = 'fault'").getString(),
              first);
    EXPECT_THAT(published.pop().value(), testing::Not(HasSubstr("late")));
}

TEST_F(Recorded, TheOldestResultsMakeWayOnceTheBytesAreUsed) {
    for (int count = 0; count < 1000; ++count) submit(Clock::time_point::max(), std::string(3000, 'x'));
    recorder.close();
    const auto kept = JournalReader(state.path()).after(0, 1000);
    EXPECT_THAT(kept.size(), testing::AllOf(testing::Gt(100), testing::Lt(megabyte / 3000)));
    EXPECT_EQ(kept.back()->seq, 1000);
}

TEST(Sequence, ACrashLeavesJustTheNumbersThatWereShownEvenPastTheReserve) {
    const Scratch state;
    for (const Seq last : {3, 50'000}) {
        {
            Sequence crashing(state.path(), false);
            crashing.start_after(0);
            while (crashing.next().seq < last + 5) continue;
            crashing.note_shown(last);
        }
        Sequence restarted(state.path(), true);
        EXPECT_EQ(restarted.start_after(1), last);
        EXPECT_EQ(restarted.next().previous, last);
        restarted.close();
    }
}

TEST(SequenceFile, WaitsForALockThatIsAboutToGo) {
    const Scratch state;
    std::optional<Sequence> before(std::in_place, state.path(), false);
    auto next = std::async(std::launch::async, [&] { const Sequence after(state.path(), false); });
    EXPECT_EQ(next.wait_for(50ms), std::future_status::timeout);
    before.reset();
    EXPECT_NO_THROW(next.get());
}

}  // namespace
}  // namespace oresight::test
