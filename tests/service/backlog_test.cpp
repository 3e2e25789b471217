#include "service/store/backlog.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace oresight::test {
namespace {

using testing::ElementsAre;

class JournalBacklog : public testing::Test {
protected:
    void add(SharedRecord record, const std::string& name, std::optional<FileStamp> stamp) {
        Receipt receipt{.mark = [name, stamp] { return FileMark{{Side::front, name}, stamp}; }};
        if (record) receipt.on_durable = [](Seq) {};
        backlog.add({std::move(record), {{"main", 0, receipt}}});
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
        for (const auto& [record, obligations] : backlog.take(backlog.size())) {
            const Receipt& receipt = obligations.at(0).receipt;
            const auto [file, stamp] = receipt.mark();
            lines.push_back(fmt::format("{}{}={}{}", record ? "result " : "", file.name,
                                        stamp.value_or(FileStamp()).identity,
                                        receipt.on_durable ? " tidy" : ""));
        }
        return lines;
    }

    Backlog backlog{2};
    Seq seq = 0;
};

TEST_F(JournalBacklog, FilesStayJudgedWhenTheirResultsGiveWay) {
    for (const char* name : {"a", "b", "c", "d"}) judge(name);
    EXPECT_EQ(backlog.results(), 2);
    EXPECT_THAT(contents(), ElementsAre("a=1 tidy", "b=2 tidy", "result c=3 tidy", "result d=4 tidy"));
}

TEST_F(JournalBacklog, AFileHasOneEntryHoweverOftenItIsRewrittenOrTouched) {
    for (int version = 0; version < 1000; ++version) judge("a");
    for (int time = 0; time < 1000; ++time) touch("a", 7);
    EXPECT_LE(backlog.size(), 11);
    for (const char* name : {"b", "c", "d"}) judge(name);
    EXPECT_THAT(contents(),
                ElementsAre("a=7 tidy", "b=1001 tidy", "result c=1002 tidy", "result d=1003 tidy"));
}

TEST_F(JournalBacklog, FilesThatWereRemovedLeaveNothing) {
    for (int id = 0; id < 1000; ++id) {
        judge(std::to_string(id));
        remove(std::to_string(id));
    }
    for (const char* name : {"a", "b", "c"}) judge(name);
    EXPECT_THAT(contents(), ElementsAre("a=1001 tidy", "result b=1002 tidy", "result c=1003 tidy"));
}

TEST_F(JournalBacklog, AFailedCommitLosesNothingAndKeepsTheNewestVersion) {
    for (const char* name : {"a", "b", "a", "c"}) judge(name);
    backlog.put_back(backlog.take(3));
    EXPECT_EQ(backlog.results(), 2);
    judge("d");
    EXPECT_THAT(contents(), ElementsAre("a=3 tidy", "b=2 tidy", "result c=4 tidy", "result d=5 tidy"));
}

}  // namespace
}  // namespace oresight::test
