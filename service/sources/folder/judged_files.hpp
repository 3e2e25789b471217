#pragma once

#include <deque>
#include <map>
#include <thread>

#include "service/base/progress.hpp"
#include "service/base/queue.hpp"
#include "service/domain/alarms.hpp"
#include "service/domain/file_ledger.hpp"
#include "service/domain/result.hpp"
#include "service/sources/folder/settings.hpp"
#include "service/sources/frame_files.hpp"

namespace oresight {

/// Knows which version of each of a lane's watched files has been handed in: the recent ones from memory, and
/// the rest from the ledger. On a thread of its own, it moves or deletes them once their results are safe.
/// Only the watcher's thread calls it, but for `note_durable`.
class JudgedFiles {
public:
    /// Its calls on the folder are steps of `progress`.
    JudgedFiles(std::unique_ptr<FileLedger> ledger, Path root, AfterResult after, AlarmSwitch cleanup_alarm,
                Progress& progress);

    /// From memory alone, which is enough for a file that is known to be newly made.
    [[nodiscard]] std::optional<FileStamp> recall(const WatchedFile& file) const;
    [[nodiscard]] std::optional<FileStamp> find(const WatchedFile& file);
    [[nodiscard]] FileLedger& ledger() { return *ledger_; }

    /// The mark goes with the frame.
    [[nodiscard]] FileMark claim(const WatchedFile& file, Path path, FileStamp stamp);
    /// For a picture that has been judged, but has a new stamp or is still to be moved or deleted.
    void reclaim(const WatchedFile& file, Path path, FileStamp stamp);
    void forget(const WatchedFile& file);

    void note_durable(std::span<const FileMark> marks, Seq seq);

private:
    struct Claim {
        FileStamp stamp;
        Path path;
        bool is_durable = false;
    };
    struct Chore {
        WatchedFile file;
        FileStamp stamp;
        Path path;
        Seq seq = 0;
    };

    void tidy(const Chore& chore);

    const std::unique_ptr<FileLedger> ledger_;
    const Path root_;
    const AfterResult after_;
    const AlarmSwitch cleanup_alarm_;
    Progress& progress_;

    mutable std::mutex mutex_;
    std::map<WatchedFile, Claim> claims_;
    std::deque<WatchedFile> durable_;  // oldest first
    Queue<Chore> chores_;
    std::jthread tidying_;
};

}  // namespace oresight
