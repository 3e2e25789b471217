#pragma once

#include <condition_variable>

#include "service/domain/file_ledger.hpp"
#include "service/store/feed.hpp"
#include "service/store/history_keeper.hpp"
#include "service/store/journal_keeper.hpp"
#include "service/store/sequence.hpp"

namespace oresight {

/// Commits each result, then publishes it, on its own thread. Results that wait together share a commit. Any
/// thread may call it, and only `finish` and `close` wait for the disk.
class Recorder {
public:
    Recorder(Path state, const JournalBounds& bounds, Alarms& alarms);
    ~Recorder() { close(); }
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    [[nodiscard]] Sequence& sequence() { return sequence_; }
    /// Submit a record during the turn that gave it its `seq`. It needs no `json` yet.
    void submit(Change change);
    /// About twice a second.
    void tick(Clock::time_point now);

    /// From now on, results no longer wait for another program's lock.
    void stop_waiting_for_locks() { waits_for_locks_ = false; }
    /// Publishes all that was submitted, and takes no more results.
    void finish();
    /// Also records the fates that have come since, and syncs.
    void close();

    /// Until `close`.
    [[nodiscard]] HistoryKeeper& history() { return history_.value(); }
    [[nodiscard]] Feed& feed() { return feed_; }
    [[nodiscard]] const Feed& feed() const { return feed_; }
    [[nodiscard]] std::unique_ptr<FileLedger> ledger(Recipient& recipient);

private:
    void run(const std::stop_token& stop);
    void record(std::span<Change> changes);
    void publish(std::span<Change> changes);
    void commit_oldest(std::size_t count);

    const Path state_;
    Alarms& alarms_;
    const AlarmSwitch unrecorded_alarm_;
    const AlarmSwitch slow_alarm_;
    const AlarmSwitch sequence_alarm_;
    Sequence sequence_;
    Journal journal_;
    Feed feed_;
    Progress disk_calls_;
    std::optional<JournalKeeper> keeper_;
    std::optional<HistoryKeeper> history_;
    std::atomic<bool> waits_for_locks_ = true;

    std::mutex mutex_;
    std::condition_variable submitted_;
    Backlog unpublished_;
    std::size_t lost_ = 0;

    // Only the recording thread touches these.
    /// Published, but refused by the journal.
    Backlog unrecorded_;
    Clock::time_point retry_at_;

    std::jthread recording_;
    std::jthread reserving_;
};

}  // namespace oresight
