#include <gmock/gmock.h>

#include "service/shifts/calendar.hpp"
#include "service/store/history_draft.hpp"
#include "tests/support/files.hpp"

namespace oresight::test {
namespace {

using namespace std::chrono_literals;

Minute minute_of(const std::string& utc) {
    return std::chrono::floor<Minute::duration>(parse_iso(utc));
}

TEST(Calendar, ShiftsFollowEachOtherThroughAYearOfClockChanges) {
    // One of these starts within the hour that is skipped in spring and comes twice in autumn.
    for (const char* zone : {"Europe/Oslo", "America/Santiago", "Australia/Lord_Howe"}) {
        const shifts::Calendar calendar({zone, {{0h, "a"}, {150min, "b"}, {14h, "c"}}});
        shifts::Span span = calendar.shift_at(parse_iso("2027-01-01"));
        for (int count = 0; count < 3 * 366; ++count) {
            const shifts::Span next = calendar.shift_at(span.to);
            ASSERT_EQ(next.from, span.to) << zone << ' ' << next.name;
            ASSERT_EQ(calendar.shift_at(next.to - 1us).name, next.name);
            ASSERT_EQ(calendar.span_of({.shift = next.name}, {}).to, next.to);
            ASSERT_EQ(calendar.span_of({}, next.from).name, span.name);
            span = next;
        }
    }
}

TEST(Calendar, ANightBelongsToTheDayOnWhichItBegan) {
    const shifts::Calendar calendar({.time_zone = "Europe/Oslo"});
    const shifts::Span spring = calendar.shift_at(parse_iso("2027-03-28T03:00Z"));
    EXPECT_EQ(spring.name, "2027-03-27 night");
    EXPECT_EQ(spring.to - spring.from, 7h);
    EXPECT_EQ(calendar.span_of({.day = "today"}, parse_iso("2027-03-28T03:00Z")).from,
              minute_of("2027-03-27T05:00Z"));
    EXPECT_EQ(calendar.span_of({.from = "2027-07-01T06:00", .to = "2027-07-02"}, {}).from,
              minute_of("2027-07-01T04:00Z"));
}

TEST(HistoryDraft, AnAlarmThatFlickersIsOneEpisode) {
    HistoryDraft draft(0);
    const WallTime start = parse_iso("2027-01-01");
    for (const auto time : {0s, 10s, 20s, 200s}) {
        const std::array standing{Alarm{"overloaded", "main", "too slow", start + time}};
        draft.note({}, standing, start + time, 1s);
        draft.note({}, {}, start + time + 1s, 1s);
    }
    const auto episodes = draft.news().episodes;
    ASSERT_EQ(episodes.size(), 2);
    EXPECT_EQ(episodes[0].times, 3);
    EXPECT_EQ(episodes[0].until, start + 20s);
    EXPECT_TRUE(episodes[1].is_over);
}

TEST(History, LosesNoMinuteThatComesTwice) {
    const Scratch folder;
    History history(folder.path(), History::Access::write);
    HistoryDraft draft(0);
    const WallTime start = parse_iso("2027-01-01");
    for (const auto time : {0s, 30s, 60s, 0s}) {
        draft.note(std::array{LaneState{"main", "stones", ""}}, {}, start + time, 30s);
        const auto news = draft.news();
        history.enter(news.rows, news.episodes);
        draft.note_kept(news);
    }
    Totals sum;
    history.visit_totals(Minute(), minute_of("2028-01-01"),
                         [&](const TotalsRow& row) { sum.add(row.totals); });
    EXPECT_EQ(sum.of(Sum::ready_ms), 120'000);
}

TEST(History, KeepsAYearWhateverAWrongClockAdds) {
    const Scratch folder;
    History history(folder.path(), History::Access::write);
    const Minute start = minute_of("2027-01-01");
    std::vector<TotalsRow> rows{{{minute_of("2099-01-01"), "main", "stones"}}};
    for (int day = 0; day < 400; ++day) rows.push_back({{start + std::chrono::days(day), "main", "stones"}});
    history.enter(rows, {});
    history.prune();
    EXPECT_EQ(history.first_minute("main"), start + std::chrono::days(400 - 366));
}

}  // namespace
}  // namespace oresight::test
