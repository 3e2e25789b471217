#include "service/store/backlog.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/recipient.hpp"

namespace oresight::test {
namespace {

using testing::ElementsAre;

class JournalBacklog : public testing::Test {
protected:
    void add(std::shared_ptr<Record> record, const std::string& name, std::optional<FileStamp> stamp) {
        backlog.add({&lane, std::move(record), {{{Side::front, name}, stamp}}});
        backlog.trim();
    }
    void judge(const std::string& name) {
        ++seq;
        add(std::make_shared<Record>(Record{seq}), name, FileStamp{seq});
    }
    void touch(const std::string& name, std::int64_t identity) { add(nullptr, name, FileStamp{identity}); }
    void remove(const std::string& name) { add(nullptr, name, std::nullopt); }

    std::vector<std::string> contents() {
        std::vector<std::string> lines;
        for (const Change& change : backlog.take(backlog.size())) {
            const auto& [file, stamp] = change.marks.at(0);
            lines.push_back(fmt::format("{}{}={}", change.record ? "result " : "", file.name,
                                        stamp.value_or(FileStamp()).identity));
        }
        return lines;
    }

    MainLane lane;
    Backlog backlog{{2, megabyte}};
    Seq seq = 0;
};

TEST_F(JournalBacklog, FilesStayJudgedWhenTheirResultsGiveWay) {
    for (const char* name : {"a", "b", "c", "d"}) judge(name);
    EXPECT_EQ(backlog.results(), 2);
    EXPECT_THAT(contents(), ElementsAre("a=1", "b=2", "result c=3", "result d=4"));
}

TEST_F(JournalBacklog, AFileHasOneEntryHoweverOftenItIsRewrittenOrTouched) {
    for (int version = 0; version < 1000; ++version) judge("a");
    for (int time = 0; time < 1000; ++time) touch("a", 7);
    EXPECT_LE(backlog.size(), 11);
    for (const char* name : {"b", "c", "d"}) judge(name);
    EXPECT_THAT(contents(), ElementsAre("a=7", "b=1001", "result c=1002", "result d=1003"));
}

TEST_F(JournalBacklog, FilesThatWereRemovedLeaveNothing) {
    for (int id = 0; id < 1000; ++id) {
        judge(std::to_string(id));
        remove(std::to_string(id));
    }
    for (const char* name : {"a", "b", "c"}) judge(name);
    EXPECT_THAT(contents(), ElementsAre("a=1001", "result b=1002", "result c=1003"));
}

TEST_F(JournalBacklog, ResultsThatGiveWayStillCountInTheTotals) {
    for (int round = 0; round < 50; ++round) {
        add(std::make_shared<Record>(Record{.result = Result{"a", Verdict{.decision = Decision::accept}}}),
            "a", std::nullopt);
        backlog.put_back(backlog.take(2));
    }
    Totals totals;
    for (const Change& change : backlog.take(backlog.size())) change.add_to(totals);
    EXPECT_EQ(totals.of(Sum::accepted), 50);
}

TEST_F(JournalBacklog, LargeResultsGiveWaySooner) {
    for (const char* name : {"a", "b"}) {
        add(std::make_shared<Record>(Record{.json = std::string(megabyte / 2, ' ')}), name, FileStamp{1});
    }
    EXPECT_THAT(contents(), ElementsAre("a=1", "result b=1"));
}

TEST_F(JournalBacklog, AFailedCommitLosesNothingAndKeepsTheNewestVersion) {
    for (const char* name : {"a", "b", "a", "c"}) judge(name);
    backlog.put_back(backlog.take(3));
    EXPECT_EQ(backlog.results(), 2);
    judge("d");
    EXPECT_THAT(contents(), ElementsAre("a=3", "b=2", "result c=4", "result d=5"));
}

}  // namespace
}  // namespace oresight::test
