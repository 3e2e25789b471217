#include "service/store/journal.hpp"

#include <SQLiteCpp/Transaction.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "service/store/journal_file.hpp"

namespace oresight {

struct Journal::Database {
    Database(Path folder, bool is_expected)
        : state(std::move(folder)), damaged(prepare_journal(state, is_expected)) {
        // Commits do not wait for the disk; `sync` and `checkpoint` do, on their own thread.
        writer.exec("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 67108864");
        // This hook takes the place of SQLite's own checkpoints.
        const auto note_length = [](void* pages, sqlite3*, const char*, int length) {
            *static_cast<std::atomic<int>*>(pages) = length;
            return SQLITE_OK;
        };
        sqlite3_wal_hook(writer.getHandle(), note_length, &log_pages);
        try {
            touch();
            // A small journal is whole before the first result.
            for (int steps = 0; steps < 20 && survey_some(); ++steps) continue;
        } catch (const std::exception&) {
            return;  // on a full disk, sorting must start all the same
        }
    }

    template <typename Work>
    void write(Work work) {
        const std::scoped_lock lock(writer_mutex);
        try {
            SQLite::Transaction transaction(writer);
            work();
            transaction.commit();
        } catch (const SQLite::Exception& error) {
            rethrow_noting_damage(state, error);
        }
    }

    /// Adds a page to the log. The first write to a log that is new or all copied waits for a sync, and had
    /// better not be a result's.
    void touch() { writer.exec(fmt::format("PRAGMA user_version = {}", journal_version)); }

    [[nodiscard]] std::uintmax_t log_bytes() const {
        return static_cast<std::uintmax_t>(log_pages) * page_bytes;
    }

    [[nodiscard]] std::uintmax_t used_bytes() {
        const auto pages = [this](const char* pragma) { return keeper.execAndGet(pragma).getInt64(); };
        return static_cast<std::uintmax_t>(pages("PRAGMA page_count") - pages("PRAGMA freelist_count")) *
               page_bytes;
    }

    void enter(const Record& record) {
        Query(insert, record.seq, record.previous, record.time.time_since_epoch().count(), record.lane,
              record.frame, record.json, std::string(name_of(record.decision)))
            .step();
        if (const Verdict* verdict = record.result.value().verdict()) enter_shape(record.lane, *verdict);
    }

    /// So that a table of results can have its columns without reading them all first.
    void enter_shape(const std::string& lane, const Verdict& verdict) {
        if (verdict.pieces) Query(shape, lane, "pieces", "").step();
        if (verdict.has_shots) Query(shape, lane, "shots", "").step();
        if (!verdict.class_names) return;
        for (const std::string& name : *verdict.class_names) Query(shape, lane, "class", name).step();
    }

    void enter(const Fates& fates) {
        Query(settle, fates.seq, std::string(fates.plc ? name_of(*fates.plc) : ""), letters_of(fates.shots))
            .step();
    }

    void enter(const TotalsKey& key, Totals totals) {
        if (Query before(find_totals, number_of(key.minute), key.lane, key.recipe); before.step()) {
            totals.add(totals_in(before[0]));
        }
        Query(set_totals, number_of(key.minute), key.lane, key.recipe, totals.text()).step();
    }

    void enter(const std::string& lane, const FileMark& change) {
        const auto& [file, stamp] = change;
        const int side = static_cast<int>(file.side);
        if (stamp) {
            Query(mark, lane, side, file.name, stamp->identity, stamp->changed, stamp->digest).step();
        } else {
            Query(unmark, lane, side, file.name).step();
        }
    }

    /// Going through a large journal takes minutes, so the results from before the start are counted bit by
    /// bit, and given the decision that format 1 lacked. False once that is done.
    bool survey_some() {
        if (surveyed_to >= newest_at_start) return false;
        const auto [rows, undecided, last] = [this] {
            Query counted(count, surveyed_to, newest_at_start);
            counted.step();
            return std::array{counted[0].getInt64(), counted[1].getInt64(), counted[2].getInt64()};
        }();
        if (undecided > 0) write([&, to = last] { Query(decide, surveyed_to, to).step(); });
        results += rows;
        surveyed_to = rows > 0 ? last : newest_at_start;
        return true;
    }

    const Path state;
    const Path damaged;
    SQLite::Database writer = open_journal(state, SQLite::OPEN_READWRITE);
    SQLite::Database keeper = open_journal(state, SQLite::OPEN_READWRITE);
    const FileDescriptor log = open_to_read(journal_path(state) += "-wal");
    const Seq newest_at_start = writer.execAndGet("SELECT max(seq) FROM results").getInt64();
    const std::uintmax_t page_bytes = writer.execAndGet("PRAGMA page_size").getUInt();

    std::atomic<int> log_pages = 0;
    std::mutex writer_mutex;
    SQLite::Statement insert{writer, "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)"};
    SQLite::Statement correct{writer, "UPDATE results SET json = ? WHERE seq = ?"};
    SQLite::Statement shape{writer, "INSERT OR IGNORE INTO shapes VALUES (?, ?, ?)"};
    // The PLC and the nozzles each report their own part.
    SQLite::Statement settle{writer,
                             "INSERT INTO fates VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET plc = max(plc, "
                             "?2), shots = max(shots, ?3)"};
    SQLite::Statement prune_fates{writer, "DELETE FROM fates WHERE seq < (SELECT min(seq) FROM results)"};
    SQLite::Statement find_totals{writer,
                                  "SELECT totals FROM totals WHERE (minute, lane, recipe) = (?, ?, ?)"};
    SQLite::Statement set_totals{
        writer, "INSERT INTO totals VALUES (?1, ?2, ?3, random(), ?4) ON CONFLICT DO UPDATE SET totals = ?4"};
    SQLite::Statement forget_totals{writer,
                                    "DELETE FROM totals WHERE (minute, lane, recipe, totals) = (?, ?, ?, ?)"};
    SQLite::Statement mark{writer, "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)"};
    SQLite::Statement unmark{writer, "DELETE FROM files WHERE lane = ? AND side = ? AND name = ?"};
    SQLite::Statement prune{
        writer, "DELETE FROM results WHERE seq IN (SELECT seq FROM results ORDER BY seq LIMIT ?)"};
    SQLite::Statement decide{
        writer,
        fmt::format("UPDATE results SET decision = {} WHERE seq > ? AND seq <= ? AND decision IS NULL",
                    decision_in_json)};
    SQLite::Statement count{
        keeper,
        "SELECT count(*), count(*) - count(decision), max(seq) FROM (SELECT seq, decision FROM "
        "results WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT 1000)"};
    Seq surveyed_to = 0;
    std::atomic<std::int64_t> results = 0;
};

bool has_journal(const Path& state) {
    std::error_code ignored;
    return exists(journal_path(state), ignored);
}

Journal::Journal(const Path& state, bool is_expected) try
    : database_(std::make_unique<Database>(state, is_expected)) {
} catch (const SQLite::Exception& error) {
    throw Error("cannot open {}: {}", journal_path(state).string(), error.what());
}

Journal::~Journal() = default;

const Path& Journal::set_aside_in() const {
    return database_->damaged;
}

Seq Journal::newest_at_start() const {
    return database_->newest_at_start;
}

void Journal::commit(std::span<const Change> changes) {
    Database& db = *database_;
    std::map<TotalsKey, Totals> totals;
    for (const Change& change : changes) {
        if (change.counts()) {
            change.add_to(totals[{change.account.minute, change.recipient->lane(), change.account.recipe}]);
        }
    }
    std::int64_t results = 0;
    db.write([&] {
        for (auto& [key, own] : totals) db.enter(key, std::move(own));
        for (const Change& change : changes) {
            for (const FileMark& mark : change.marks) db.enter(change.recipient->lane(), mark);
            for (const Fates& fates : change.fates) db.enter(fates);
            if (change.is_correction) {
                Query(db.correct, change.record->json, change.record->seq).step();
            } else if (change.record) {
                db.enter(*change.record);
                ++results;
            }
        }
    });
    db.results += results;
}

void Journal::forget(std::span<const TotalsRow> rows) {
    Database& db = *database_;
    db.write([&] {
        for (const auto& [key, batch, totals] : rows) {
            Query(db.forget_totals, number_of(key.minute), key.lane, key.recipe, totals.text()).step();
        }
    });
}

void Journal::sync() {
    // A kernel that does not preempt keeps its core from a verdict for as long as it takes to queue the
    // writes, so they are started a slice at a time.
    constexpr off_t slice = off_t{128} * 1024;
    const int log = database_->log.get();
    for (off_t start = 0, end = lseek(log, 0, SEEK_END); start < end; start += slice) {
        sync_file_range(log, start, slice, SYNC_FILE_RANGE_WRITE);
    }
    if (fdatasync(log) != 0) throw Error("{}", last_error());
}

// Up to 3.51.2, SQLite corrupts the database where a commit starts the log over just as a checkpoint begins.
// That takes a log which is all copied, so a checkpoint runs beside commits only after a write that shows it
// not to be.
void Journal::checkpoint(std::uintmax_t longest) try {
    constexpr std::uintmax_t far_too_long = 128 * megabyte;
    Database& db = *database_;
    const auto copy_log = [&] { db.keeper.exec("PRAGMA wal_checkpoint(PASSIVE)"); };
    for (int pass = 0; pass < 2 && db.log_bytes() >= longest; ++pass) {
        db.write([&] { db.touch(); });
        if (db.log_bytes() >= longest) copy_log();
    }
    // The log starts over only once all of it is copied, which a busy writer would never let happen.
    const std::scoped_lock lock(db.writer_mutex);
    if (db.log_bytes() < longest) return;
    copy_log();
    db.touch();
    if (db.log_bytes() > far_too_long) {
        throw Error("its log has grown to {} MB; end another program's long read of {}",
                    db.log_bytes() / megabyte, journal_path(db.state).string());
    }
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

bool Journal::prune_some(const JournalBounds& bounds) try {
    // A commit may wait for one such step, so it is small.
    constexpr std::int64_t step = 100;
    Database& db = *database_;
    if (db.survey_some()) return true;
    const std::int64_t keep = db.used_bytes() > bounds.bytes() ? 1 : bounds.results;
    const std::int64_t excess = std::min(db.results - keep, step);
    if (excess <= 0) return false;
    db.write([&] {
        Query(db.prune, excess).step();
        Query(db.prune_fates).step();
    });
    db.results -= excess;
    return true;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

}  // namespace oresight
