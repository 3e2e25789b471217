#include "service/store/recorder.hpp"

#include "service/base/log.hpp"
#include "service/base/ticker.hpp"
#include "service/store/journal_ledger.hpp"

namespace oresight {
namespace {

constexpr Backlog::Bounds most_unpublished{100'000, 128 * megabyte};
// Results that wait for room on the disk are also in the feed, so that clients can still get them.
constexpr Backlog::Bounds most_unrecorded{10'000, 64 * megabyte};
constexpr std::size_t largest_commit = 4096;
// New results wait for each commit, so those that found no room reach the journal a few at a time.
constexpr std::size_t catch_up_step = 128;
constexpr std::chrono::seconds retry_pause(1);
constexpr std::chrono::seconds slow_commit(2);

/// The alarm stands from a failure of `work` until its next success.
void attempt(const AlarmSwitch& alarm, std::string_view consequence, const std::function<void()>& work) {
    try {
        work();
        alarm.clear();
    } catch (const std::exception& error) {
        alarm.raise(fmt::format("{}: {}", consequence, error.what()));
    }
}

/// Gives a record its `json`, anew where it has become late. False where nothing has changed.
bool bring_up_to_date(Record& record, Clock::time_point now) {
    Publication& publication = record.result->publication.value();
    const bool is_late = now > publication.due;
    if (std::exchange(publication.late, is_late) == is_late && !record.json.empty()) return false;
    record.json = to_json(*record.result);
    return true;
}

}  // namespace

Recorder::Recorder(Path state, const JournalBounds& bounds, Alarms& alarms)
    : state_(std::move(state)),
      alarms_(alarms),
      unrecorded_alarm_(alarms, journal_unwritable),
      slow_alarm_(alarms, journal_slow),
      sequence_alarm_(alarms, "sequence_unwritable"),
      sequence_(state_, has_journal(state_)),
      journal_(state_, sequence_.was_used()),
      feed_(sequence_.start_after(journal_.newest_at_start()),
            {std::min(static_cast<std::size_t>(bounds.results), most_unrecorded.results),
             most_unrecorded.bytes}),
      keeper_(std::in_place, journal_, bounds, alarms, disk_calls_),
      history_(std::in_place, state_, journal_, alarms),
      unpublished_(most_unpublished),
      unrecorded_(most_unrecorded) {
    if (!journal_.set_aside_in().empty()) {
        AlarmSwitch(alarms, "journal_set_aside")
            .raise(fmt::format(
                "the journal was damaged or missing, so what remained was moved to {} and a new one begun",
                journal_.set_aside_in().string()));
    }
    if (sequence_.was_lost()) {
        AlarmSwitch(alarms, "sequence_lost")
            .raise(fmt::format(
                "{} was damaged or missing, so seq jumps to {}, above any that can have been used",
                (state_ / "sequence").string(), feed_.newest() + 1));
    }
    recording_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    reserving_ = every(std::chrono::seconds(1), [this] {
        attempt(sequence_alarm_, "a power cut now could reuse a seq", [this] { sequence_.top_up(); });
    });
}

void Recorder::finish() {
    stop_waiting_for_locks();
    recording_ = {};
}

void Recorder::close() {
    if (!keeper_) return;
    finish();
    reserving_ = {};
    for (Change& change : unpublished_.take(unpublished_.size())) {
        unrecorded_.add({.recipient = change.recipient,
                         .fates = std::move(change.fates),
                         .account = change.account,
                         .carried = change.carried});
    }
    if (unrecorded_.size() > 0) commit_oldest(unrecorded_.size());
    if (unrecorded_.results() > 0) {
        log::error("the last {} results could not be recorded", unrecorded_.results());
    }
    history_.reset();
    keeper_.reset();
    attempt(sequence_alarm_, "seq will jump at the next start", [this] { sequence_.close(); });
}

std::unique_ptr<FileLedger> Recorder::ledger(Recipient& recipient) {
    const auto amend = [this, &recipient](FileMark mark) {
        submit({.recipient = &recipient, .marks = {std::move(mark)}});
    };
    return std::make_unique<JournalLedger>(state_, recipient.lane(), amend,
                                           AlarmSwitch(alarms_, "journal_damaged", recipient.lane()));
}

void Recorder::submit(Change change) {
    {
        const std::scoped_lock lock(mutex_);
        unpublished_.add(std::move(change));
        lost_ += unpublished_.trim();
    }
    submitted_.notify_one();
}

void Recorder::tick(Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    if (const std::size_t lost = std::exchange(lost_, 0); lost > 0) {
        return slow_alarm_.raise(
            "sorting goes on, but results come faster than the journal takes them, so the "
            "oldest are lost; check the disk");
    }
    if (disk_calls_.longest(now) < slow_commit) return slow_alarm_.clear();
    slow_alarm_.raise(
        "sorting goes on, but results wait for the journal; check the disk, and whether another "
        "program has locked it");
}

void Recorder::run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] {
        const std::scoped_lock lock(mutex_);
        submitted_.notify_one();
    });
    const auto has_news = [&] { return unpublished_.size() > 0 || stop.stop_requested(); };
    while (true) {
        std::unique_lock lock(mutex_);
        submitted_.wait_until(lock, unrecorded_.size() > 0 ? retry_at_ : Clock::now() + std::chrono::hours(1),
                              has_news);
        if (unpublished_.size() == 0 && stop.stop_requested()) return;
        std::vector<Change> changes = unpublished_.take(largest_commit);
        lock.unlock();
        const Progress::Step step(disk_calls_);
        record(changes);
        publish(changes);
    }
}

void Recorder::record(std::span<Change> changes) {
    Seq last_seq = 0;
    for (Change& change : changes) {
        if (change.record) {
            last_seq = change.record->seq;
            change.record->frame = as_published(change.record->frame);
            bring_up_to_date(*change.record, Clock::now());
        }
        if (change.record || change.counts() || !change.marks.empty()) {
            unrecorded_.add({.recipient = change.recipient,
                             .record = change.record,
                             .marks = std::move(change.marks),
                             .fates = std::move(change.fates),
                             .account = change.account,
                             .carried = change.carried});
        }
    }
    try {
        sequence_.reserve_through(last_seq);
    } catch (const Error& error) {
        sequence_alarm_.raise(fmt::format("a power cut now could reuse a seq: {}", error.what()));
    }

    // A result that became late during its commit must say so, in the journal as to its clients.
    for (bool has_news = unrecorded_.size() > 0; has_news;) {
        if (Clock::now() >= retry_at_) commit_oldest(changes.size() + catch_up_step);
        has_news = false;
        const auto now = Clock::now();
        for (const Change& change : changes) {
            if (!change.record || !bring_up_to_date(*change.record, now)) continue;
            unrecorded_.add({.recipient = change.recipient, .record = change.record, .is_correction = true});
            has_news = true;
        }
    }
    unrecorded_.trim();
}

void Recorder::publish(std::span<Change> changes) {
    std::vector<SharedRecord> records;
    for (const Change& change : changes) {
        if (change.record) records.push_back(change.record);
    }
    if (!records.empty()) sequence_.note_shown(records.back()->seq);
    feed_.publish(records);
    for (const Change& change : changes) {
        if (change.dues) change.recipient->note_published(change.record.get(), *change.dues);
    }
}

void Recorder::commit_oldest(std::size_t count) {
    std::vector<Change> changes = unrecorded_.take(count);
    const auto commit = [&] {
        try {
            journal_.commit(changes);
            return true;
        } catch (const JournalLocked&) {
            if (waits_for_locks_) return false;
            throw;
        }
    };
    try {
        while (!commit()) std::this_thread::sleep_for(Milliseconds(1));  // lets the keeper have the journal
    } catch (const std::exception& error) {
        unrecorded_alarm_.raise(
            fmt::format("sorting goes on, but results are not being recorded: {}", error.what()));
        unrecorded_.put_back(std::move(changes));
        retry_at_ = Clock::now() + retry_pause;
        return;
    }
    if (unrecorded_.size() == 0) unrecorded_alarm_.clear();
    keeper_->note_committed(std::move(changes));
}

}  // namespace oresight
