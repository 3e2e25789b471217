#pragma once

#include <map>
#include <thread>

#include "service/base/queue.hpp"
#include "service/domain/file_ledger.hpp"
#include "service/domain/frame.hpp"
#include "service/domain/supervision.hpp"
#include "service/domain/tally.hpp"
#include "service/store/backlog.hpp"
#include "service/store/feed.hpp"
#include "service/store/sequence.hpp"

namespace oresight {

/// Numbers each result, commits it, then publishes it. Results that wait together share a commit.
/// Any thread may call it.
class Recorder {
public:
    struct Entry {
        std::string lane;
        std::vector<Receipt> receipts;
        std::optional<Result> result;
        Clock::time_point first_arrival;
        Clock::time_point last_byte;
        /// Published after this, the result is `late`.
        Clock::time_point due = Clock::time_point::max();
        Reservation place_in_queue;
    };

    Recorder(Path state, std::int64_t keep_results, Supervision& supervision);
    ~Recorder();

    /// Publishes all that was submitted, and takes no more.
    void finish();

    void submit(Entry entry) { entries_.push(std::move(entry)); }

    [[nodiscard]] Feed& feed() { return feed_; }
    [[nodiscard]] const Feed& feed() const { return feed_; }
    /// Since the start.
    [[nodiscard]] Tally tally(const std::string& lane) const;
    [[nodiscard]] std::unique_ptr<FileLedger> ledger(const std::string& lane);

private:
    void record(std::deque<Entry> entries);
    SharedRecord number(Entry& entry);
    void commit_oldest(std::size_t count);
    void keep_house();
    void sync();

    const Path state_;
    const std::int64_t keep_results_;
    Supervision& supervision_;
    const AlarmSwitch unrecorded_alarm_;
    const AlarmSwitch upkeep_alarm_;
    const AlarmSwitch sequence_alarm_;
    Sequence sequence_;
    Journal journal_;
    Sequence::Start position_;
    Feed feed_;
    Queue<Entry> entries_;
    Queue<Obligation> durable_;

    // Only the recording thread touches these.
    Backlog backlog_;
    Clock::time_point retry_at_;

    mutable std::mutex mutex_;
    std::map<std::string, Tally> tallies_;
    std::deque<Obligation> unsynced_;
    std::uint64_t commits_ = 0;
    std::uint64_t synced_commits_ = 0;
    std::atomic<bool> is_failing_ = false;

    std::jthread recording_;
    std::jthread tidying_;
    std::jthread housekeeping_;
};

}  // namespace oresight
