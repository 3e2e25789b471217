#include "service/store/journal_keeper.hpp"

#include "service/base/priority.hpp"
#include "service/base/ticker.hpp"

namespace oresight {
namespace {

constexpr Milliseconds round_period(500);

}  // namespace

JournalKeeper::JournalKeeper(Journal& journal, const JournalBounds& bounds, Alarms& alarms,
                             Progress& progress)
    : journal_(journal),
      bounds_(bounds),
      alarm_(alarms, "journal_upkeep_failed"),
      progress_(progress),
      last_seq_(journal.newest_at_start()),
      thread_([this](const std::stop_token& stop) {
          stand_back_for_verdicts(0);
          while (sleep_unless_stopped(stop, round_period)) do_round();
      }) {}

JournalKeeper::~JournalKeeper() {
    thread_ = {};
    do_round();
}

void JournalKeeper::note_committed(std::vector<Change> changes) {
    const std::scoped_lock lock(mutex_);
    ++commits_;
    for (Change& change : changes) {
        if (change.record) last_seq_ = std::max(last_seq_, change.record->seq);
        if (!change.marks.empty()) {
            unsynced_.push_back({change.recipient, std::move(change.marks), last_seq_});
        }
    }
}

// A chore that fails must not keep the others from being done.
void JournalKeeper::do_round() {
    std::string failure;
    for (const auto chore : {&JournalKeeper::sync, &JournalKeeper::prune, &JournalKeeper::checkpoint}) {
        try {
            (this->*chore)();
        } catch (const JournalLocked&) {
            continue;  // if it lasts, the commits have an alarm for it
        } catch (const std::exception& error) {
            if (failure.empty()) {
                failure = fmt::format("the journal cannot be synced or trimmed: {}", error.what());
            }
        }
    }
    alarm_.set(failure);
}

void JournalKeeper::sync() {
    std::unique_lock lock(mutex_);
    const std::uint64_t commits = commits_;
    const auto count = std::ssize(unsynced_);
    lock.unlock();
    if (commits == synced_commits_) return;
    const Progress::Step step(progress_);
    const auto start = Clock::now();
    journal_.sync();
    sync_times_.add(Clock::now() - start);
    synced_commits_ = commits;

    lock.lock();
    const std::vector synced(std::move_iterator(unsynced_.begin()),
                             std::move_iterator(unsynced_.begin() + count));
    unsynced_.erase(unsynced_.begin(), unsynced_.begin() + count);
    lock.unlock();
    for (const auto& [recipient, marks, seq] : synced) recipient->note_durable(marks, seq);
}

void JournalKeeper::prune() {
    // The pause lets a waiting commit have the journal.
    for (const auto end = Clock::now() + round_period / 2;
         Clock::now() < end && journal_.prune_some(bounds_);) {
        std::this_thread::sleep_for(Microseconds(100));
    }
}

// SQLite cannot start its log over beside a commit, so where that takes long it is done rarely.
void JournalKeeper::checkpoint() {
    const bool is_disk_slow = sync_times_.median() > Milliseconds(50);
    journal_.checkpoint((is_disk_slow ? 512 : 32) * megabyte);
}

}  // namespace oresight
