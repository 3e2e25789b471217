#include "service/store/journal.hpp"

#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "service/store/journal_file.hpp"

namespace oresight {

struct Journal::Database {
    explicit Database(Path folder) : state(std::move(folder)) {
        // Commits do not wait for the disk; `sync` and `checkpoint` do, on their own thread.
        writer.exec("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 67108864");
        // This hook takes the place of SQLite's own checkpoints.
        const auto note_length = [](void* pages, sqlite3*, const char*, int length) {
            *static_cast<std::atomic<int>*>(pages) = length;
            return SQLITE_OK;
        };
        sqlite3_wal_hook(writer.getHandle(), note_length, &log_pages);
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

    void enter(const Record& record) {
        Query(insert, record.seq, record.previous, record.time.time_since_epoch().count(), record.lane,
              record.frame, record.json)
            .step();
    }

    void enter(const Obligation& obligation) {
        const auto [file, stamp] = obligation.receipt.mark();
        const int side = static_cast<int>(file.side);
        if (stamp) {
            Query(mark, obligation.lane, side, file.name, stamp->identity, stamp->changed).step();
        } else {
            Query(unmark, obligation.lane, side, file.name).step();
        }
    }

    const Path state;
    const Path damaged = prepare_journal(state);
    SQLite::Database writer = open_journal(state, SQLite::OPEN_READWRITE);
    SQLite::Database keeper = open_journal(state, SQLite::OPEN_READWRITE);
    const FileDescriptor log = open_to_read(journal_path(state) += "-wal");
    const Seq newest_at_start = writer.execAndGet("SELECT max(seq) FROM results").getInt64();

    std::atomic<int> log_pages = 0;
    std::mutex writer_mutex;
    SQLite::Statement insert{writer, "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)"};
    SQLite::Statement mark{writer, "REPLACE INTO files VALUES (?, ?, ?, ?, ?)"};
    SQLite::Statement unmark{writer, "DELETE FROM files WHERE lane = ? AND side = ? AND name = ?"};
    SQLite::Statement prune{
        writer, "DELETE FROM results WHERE seq IN (SELECT seq FROM results ORDER BY seq LIMIT ?)"};

    // Counting a large journal takes seconds, so the results from before the start are counted bit by bit.
    SQLite::Statement count{keeper,
                            "SELECT count(*), max(seq) FROM (SELECT seq FROM results WHERE seq > ? AND seq "
                            "<= ? ORDER BY seq LIMIT 20000)"};
    Seq counted_to = 0;
    std::atomic<std::int64_t> results = 0;
};

Journal::Journal(const Path& state) try : database_(std::make_unique<Database>(state)) {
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
    std::int64_t results = 0;
    db.write([&] {
        for (const auto& [record, obligations] : changes) {
            for (const Obligation& obligation : obligations) db.enter(obligation);
            if (!record) continue;
            db.enter(*record);
            ++results;
        }
    });
    db.results += results;
}

void Journal::sync() {
    if (fdatasync(database_->log.get()) != 0) throw Error("{}", last_error());
}

void Journal::checkpoint() try {
    constexpr int long_log_pages = 8192;
    Database& db = *database_;
    if (db.log_pages < long_log_pages) return;
    const auto copy_log = [&] { db.keeper.exec("PRAGMA wal_checkpoint(PASSIVE)"); };
    copy_log();
    copy_log();
    // The log starts over only once all of it is copied, which a busy writer would never let happen. The
    // write that starts it over waits for the disk, so it had better not be a verdict's.
    const std::scoped_lock lock(db.writer_mutex);
    copy_log();
    db.writer.exec(fmt::format("PRAGMA user_version = {}", journal_version));
    if (db.log_pages > 4 * long_log_pages) {
        throw Error("its log has grown to {} MB; end another program's long read of {}", db.log_pages / 256,
                    journal_path(db.state).string());
    }
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

bool Journal::prune_some(std::int64_t keep) try {
    Database& db = *database_;
    if (db.counted_to < db.newest_at_start) {
        Query counted(db.count, db.counted_to, db.newest_at_start);
        counted.step();
        db.results += counted[0].getInt64();
        db.counted_to = counted[1].isNull() ? db.newest_at_start : counted[1].getInt64();
        return true;
    }
    // A verdict may wait for one such step, so it is small.
    const std::int64_t excess = std::min<std::int64_t>(db.results - keep, 100);
    if (excess <= 0) return false;
    db.write([&] { Query(db.prune, excess).step(); });
    db.results -= excess;
    return true;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

}  // namespace oresight
