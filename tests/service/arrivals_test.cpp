#include "service/sources/folder/arrivals.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>

#include "kernels/host.hpp"
#include "service/sources/folder/volume_watch.hpp"
#include "tests/support/alarms.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pictures.hpp"

namespace oresight::test {
namespace {

class EmptyLedger final : public FileLedger {
    std::optional<FileStamp> find(const WatchedFile& /*file*/) override { return {}; }
    std::vector<WatchedFile> after(const WatchedFile& /*file*/) override { return {}; }
    [[nodiscard]] bool is_damaged() const override { return false; }
    void amend(FileMark /*mark*/) override {}
};

class FileArrivals : public testing::Test, public PairingIntake {
protected:
    Reservation admit(Side /*side*/, std::size_t /*bytes*/, Each<Side, bool> /*held_up*/) override {
        return {};
    }
    HostMemory allocate(std::size_t /*bytes*/) override { return {}; }
    void submit(Frame frame) override { frames.push_back(std::move(frame)); }
    Pause pause_timeouts() override { return {}; }
    void expect(const Frame& /*unfinished*/) override {}
    [[nodiscard]] std::size_t backlog() const override { return 0; }

    /// What the watcher hands in when it next looks, `time` from now.
    std::vector<Frame> after(Milliseconds time) {
        now = {now.steady + time, wall_now() + time};
        arrivals.note(events.take(now.steady), now.steady);
        arrivals.review(now);
        return std::exchange(frames, {});
    }

    const Scratch folder;
    const Path file = folder.write("front/1.bmp", "");
    Alarms alarms;
    Progress progress;
    FolderEvents events{{folder.path(), 1, {}}, false};
    JudgedFiles judged{std::make_unique<EmptyLedger>(),
                       folder.path(),
                       AfterResult::keep,
                       {alarms, "cleanup_failed"},
                       progress};
    NameWatch names{alarms, "main"};
    Arrivals arrivals{events, judged, names, *this, {250ms, 2s, 10s}, {alarms, "files_too_old"}};
    Arrivals::Moment now{Clock::now(), wall_now()};
    std::vector<Frame> frames;
};

TEST_F(FileArrivals, AFileThatEndsTooEarlyGetsThePairTimeoutAndIsDatedFromItsFirstBytes) {
    std::ofstream(file) << stone_file(9).substr(0, 100);
    EXPECT_THAT(after(1ms), IsEmpty());
    EXPECT_THAT(after(1999ms), IsEmpty());
    const Frame frame = after(30ms).at(0);
    EXPECT_LE(frame.exposure, now.steady - 2029ms);
}

TEST_F(FileArrivals, AFileThatIsFinishedAfterItsFaultIsStaleAndTheNextPictureIsNot) {
    std::ofstream(file) << stone_file(9).substr(0, 100);
    EXPECT_THAT(after(1ms), IsEmpty());
    EXPECT_FALSE(after(2100ms).at(0).is_stale);
    std::ofstream(file, std::ios::app) << stone_file(9).substr(100);
    EXPECT_TRUE(after(1ms).at(0).is_stale);
    std::ofstream(file) << stone_file(8);
    EXPECT_FALSE(after(1ms).at(0).is_stale);
}

TEST_F(FileArrivals, AFileThatCameWhileTheWatcherWasAwayIsThatOld) {
    folder.write("front/2.bmp", stone_file(9));
    const Frame frame = after(5s).at(0);
    EXPECT_LT(frame.exposure, now.steady - 4900ms);
    EXPECT_EQ(frame.number, 2);
    EXPECT_FALSE(frame.is_stale);
}

TEST_F(FileArrivals, AnOldFileThatIsMovedInIsStale) {
    const Path old = folder.write("old", stone_file(9));
    last_write_time(old, last_write_time(old) - 1h);
    rename(old, file);
    EXPECT_TRUE(after(1ms).at(0).is_stale);
    EXPECT_THAT(names_of_active(alarms), ElementsAre("files_too_old"));
    folder.write("front/2.bmp", stone_file(9));
    EXPECT_FALSE(after(1ms).at(0).is_stale);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
}

TEST_F(FileArrivals, ANewTimeIsNoNewPicture) {
    std::ofstream(file) << stone_file(9);
    const Frame first = after(1ms).at(0);
    const auto set_time = [&](std::time_t seconds_ahead) {
        const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {std::time(nullptr) + seconds_ahead, 0}}};
        utimensat(AT_FDCWD, file.c_str(), times.data(), 0);
    };
    set_time(1);
    EXPECT_THAT(after(1ms), IsEmpty());
    EXPECT_THAT(after(1s), IsEmpty());
    EXPECT_NO_THROW(first.fetch(allocate_pages));

    set_time(2);
    std::ofstream(file, std::ios::app).close();
    EXPECT_TRUE(after(1ms).at(0).is_repeat) << "this is how the same picture, written again, looks too";

    std::ofstream(file) << stone_file(8);
    EXPECT_FALSE(after(1ms).at(0).is_repeat);
    EXPECT_THROW(first.fetch(allocate_pages), FrameError);
}

TEST(VolumeWatch, WarnsWithTheTimeLeft) {
    Alarms alarms;
    VolumeWatch watch("frames", false, {alarms, "volume_filling"});
    for (const std::uintmax_t left : {90'000U, 89'999U, 89'998U}) watch.note_free_bytes(left * megabyte);
    EXPECT_THAT(names_of_active(alarms), IsEmpty());
    watch.note_free_bytes(87'000 * megabyte);
    EXPECT_THAT(alarms.active().at(0).message, HasSubstr("in about 14 minutes"));
    EXPECT_THAT(alarms.active().at(0).message, HasSubstr("after: delete"));
}

TEST(VolumeWatch, AdvisesNothingThatIsSetAlready) {
    Alarms alarms;
    VolumeWatch watch("frames", true, {alarms, "volume_filling"});
    for (const std::uintmax_t left : {90'000U, 89'999U, 89'998U, 87'000U}) {
        watch.note_free_bytes(left * megabyte);
    }
    EXPECT_THAT(alarms.active().at(0).message, testing::Not(HasSubstr("after: delete")));
}

}  // namespace
}  // namespace oresight::test
