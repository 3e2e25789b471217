#include "service/store/recorder.hpp"

#include "service/base/log.hpp"
#include "service/base/ticker.hpp"
#include "service/store/journal_ledger.hpp"

namespace oresight {
namespace {

constexpr Milliseconds sync_period(500);
// Results that wait for room on the disk are also in the feed, so that clients can still get them.
constexpr std::size_t most_in_memory = 10'000;
// Verdicts wait for each commit, so those results reach the journal a few at a time.
constexpr std::size_t catch_up_step = 128;

/// The alarm stands from a failure of `work` until its next success.
bool attempt(const AlarmSwitch& alarm, std::string_view consequence, const std::function<void()>& work) {
    try {
        work();
        alarm.clear();
        return true;
    } catch (const std::exception& error) {
        alarm.raise(fmt::format("{}: {}", consequence, error.what()));
        return false;
    }
}

}  // namespace

Recorder::Recorder(Path state, std::int64_t keep_results, Supervision& supervision)
    : state_(std::move(state)),
      keep_results_(keep_results),
      supervision_(supervision),
      unrecorded_alarm_(supervision.alarms, journal_unwritable),
      upkeep_alarm_(supervision.alarms, "journal_upkeep_failed"),
      sequence_alarm_(supervision.alarms, "sequence_unwritable"),
      sequence_(state_),
      journal_(state_),
      position_(sequence_.start_after(journal_.newest_at_start())),
      feed_(position_.last_published, std::min(static_cast<std::size_t>(keep_results), most_in_memory)),
      backlog_(most_in_memory) {
    if (!journal_.set_aside_in().empty()) {
        AlarmSwitch(supervision.alarms, "journal_set_aside")
            .raise(fmt::format(
                "the journal was damaged or missing, so what remained was moved to {} and a new one begun",
                journal_.set_aside_in().string()));
    }
    recording_ = std::jthread([this] {
        for (auto entries = entries_.pop_all(); !entries.empty(); entries = entries_.pop_all()) {
            record(std::move(entries));
        }
    });
    tidying_ = std::jthread([this] {
        while (const auto obligation = durable_.pop()) obligation->receipt.on_durable(obligation->seq);
    });
    housekeeping_ = every(sync_period, [this] { keep_house(); });
}

void Recorder::finish() {
    entries_.close();
    recording_ = {};
}

Recorder::~Recorder() {
    housekeeping_ = {};
    finish();
    commit_oldest(backlog_.size());
    if (backlog_.results() > 0) log::error("the last {} results could not be recorded", backlog_.results());
    keep_house();
    durable_.close();
    attempt(sequence_alarm_, "seq will jump at the next start", [this] { sequence_.close(); });
}

Tally Recorder::tally(const std::string& lane) const {
    const std::scoped_lock lock(mutex_);
    const auto found = tallies_.find(lane);
    return found == tallies_.end() ? Tally{} : found->second;
}

std::unique_ptr<FileLedger> Recorder::ledger(const std::string& lane) {
    return std::make_unique<JournalLedger>(
        state_, lane,
        [this, lane](Receipt receipt) {
            submit({lane, {std::move(receipt)}});
        },
        AlarmSwitch(supervision_.alarms, "journal_damaged", lane));
}

void Recorder::record(std::deque<Entry> entries) {
    const Progress::Step step(supervision_.progress, "writing the journal");
    attempt(sequence_alarm_, "a crash now could reuse a seq",
            [&] { sequence_.reserve_through(position_.next + std::ssize(entries)); });
    std::vector<SharedRecord> records;
    for (Entry& entry : entries) {
        Change change;
        if (entry.result) change.record = records.emplace_back(number(entry));
        for (Receipt& receipt : entry.receipts) {
            if (!receipt.mark) continue;
            change.obligations.push_back(
                {entry.lane,
                 position_.last_published,
                 {.mark = std::move(receipt.mark), .on_durable = std::move(receipt.on_durable)}});
        }
        backlog_.add(std::move(change));
    }
    if (Clock::now() >= retry_at_) commit_oldest(entries.size() + catch_up_step);
    backlog_.trim();

    if (!records.empty()) {
        sequence_.note_published(position_.last_published);
        feed_.publish(records);
    }
    const Record none;
    auto next_record = records.begin();
    for (const Entry& entry : entries) {
        const Record& record = entry.result ? **next_record++ : none;
        for (const Receipt& receipt : entry.receipts) {
            if (receipt.asker) receipt.asker->answer(record.json);
            if (receipt.on_published) receipt.on_published(record);
        }
    }
}

SharedRecord Recorder::number(Entry& entry) {
    const auto now = Clock::now();
    Result& result = entry.result.value();
    const Publication& publication = result.publication.emplace(Publication{
        position_.next++, wall_now(), entry.lane, std::chrono::ceil<Microseconds>(now - entry.last_byte),
        now > entry.due, entry.first_arrival, entry.due});
    auto record = std::make_shared<Record>(
        Record{publication.seq, std::exchange(position_.last_published, publication.seq), publication.time,
               entry.lane, as_published(result.frame), to_json(result)});
    const std::scoped_lock lock(mutex_);
    tallies_[entry.lane].add(record->result.emplace(std::move(result)));
    return record;
}

void Recorder::commit_oldest(std::size_t count) {
    std::vector<Change> changes = backlog_.take(count);
    try {
        journal_.commit(changes);
    } catch (const std::exception& error) {
        unrecorded_alarm_.raise(
            fmt::format("sorting goes on, but results are not being recorded: {}", error.what()));
        backlog_.put_back(std::move(changes));
        retry_at_ = Clock::now() + 2 * sync_period;
        is_failing_ = true;
        return;
    }
    is_failing_ = false;
    backlog_.size() == 0 ? unrecorded_alarm_.clear() : submit({});

    const std::scoped_lock lock(mutex_);
    ++commits_;
    for (Change& change : changes) {
        for (Obligation& obligation : change.obligations) {
            if (obligation.receipt.on_durable) unsynced_.push_back(std::move(obligation));
        }
    }
}

void Recorder::keep_house() {
    const auto deadline = Clock::now() + sync_period / 2;
    if (is_failing_) submit({});  // retries the commit while no results come
    const auto prune = [&] {
        // The pause lets a waiting verdict have the journal.
        while (Clock::now() < deadline && journal_.prune_some(keep_results_)) {
            std::this_thread::sleep_for(Microseconds(100));
        }
    };
    // A chore that fails must not keep the others from being done.
    std::string failure;
    for (const auto& chore : std::array<std::function<void()>, 4>{
             [this] { sync(); }, prune, [this] { sequence_.top_up(); }, [this] { journal_.checkpoint(); }}) {
        try {
            chore();
        } catch (const std::exception& error) {
            if (failure.empty()) failure = error.what();
        }
    }
    failure.empty() ? upkeep_alarm_.clear()
                    : upkeep_alarm_.raise("the journal cannot be synced or trimmed: " + failure);
}

void Recorder::sync() {
    std::unique_lock lock(mutex_);
    const std::uint64_t commits = commits_;
    const std::size_t obligations = unsynced_.size();
    lock.unlock();
    if (commits == synced_commits_) return;
    journal_.sync();
    synced_commits_ = commits;

    lock.lock();
    for (std::size_t count = 0; count < obligations; ++count) {
        durable_.push(std::move(unsynced_.front()));
        unsynced_.pop_front();
    }
}

}  // namespace oresight
