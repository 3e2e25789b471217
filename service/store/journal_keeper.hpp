#pragma once

#include <deque>
#include <thread>

#include "service/base/progress.hpp"
#include "service/base/statistics.hpp"
#include "service/domain/alarms.hpp"
#include "service/store/journal.hpp"

namespace oresight {

/// Syncs, prunes and checkpoints the journal on its own thread, and once more as it ends.
class JournalKeeper {
public:
    /// Its syncs are steps of `progress`.
    JournalKeeper(Journal& journal, const JournalBounds& bounds, Alarms& alarms, Progress& progress);
    ~JournalKeeper();

    /// Their recipients hear of their marks after the next sync. The committing thread calls it.
    void note_committed(std::vector<Change> changes);

private:
    struct Unsynced {
        Recipient* recipient;
        std::vector<FileMark> marks;
        Seq seq;
    };

    void do_round();
    void sync();
    void prune();
    void checkpoint();

    Journal& journal_;
    const JournalBounds bounds_;
    const AlarmSwitch alarm_;
    Progress& progress_;
    Recent<Clock::duration> sync_times_{5};

    std::mutex mutex_;
    std::deque<Unsynced> unsynced_;
    Seq last_seq_ = 0;
    std::uint64_t commits_ = 0;
    std::uint64_t synced_commits_ = 0;
    std::jthread thread_;
};

}  // namespace oresight
