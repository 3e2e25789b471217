#include "service/store/journal_file.hpp"

#include <sqlite3.h>

#include <fstream>

#include "service/base/error.hpp"
#include "service/base/time.hpp"
#include "service/store/journal.hpp"

#include "service/base/json.hpp"

namespace oresight {
namespace {

/// Each takes a journal from the format of its place in the list to the next. A released one is never
/// changed, and all are quick whatever the journal's size.
constexpr std::array<const char*, journal_version> migrations{R"(
    CREATE TABLE results (
        seq INTEGER PRIMARY KEY,
        previous INTEGER NOT NULL,
        time INTEGER NOT NULL,
        lane TEXT NOT NULL,
        frame TEXT NOT NULL,
        json TEXT NOT NULL);
    CREATE INDEX results_by_lane ON results (lane);
    CREATE INDEX results_by_frame ON results (lane, frame);
    CREATE TABLE files (
        lane TEXT NOT NULL,
        side INTEGER NOT NULL,
        name TEXT NOT NULL,
        identity INTEGER NOT NULL,
        changed INTEGER NOT NULL,
        PRIMARY KEY (lane, side, name)) WITHOUT ROWID;
)",
                                                              R"(
    ALTER TABLE results ADD COLUMN decision TEXT;
    ALTER TABLE files ADD COLUMN digest INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE shapes (
        lane TEXT NOT NULL,
        kind TEXT NOT NULL,
        class TEXT NOT NULL,
        PRIMARY KEY (lane, kind, class)) WITHOUT ROWID;
    CREATE TABLE fates (
        seq INTEGER PRIMARY KEY,
        plc TEXT NOT NULL,
        shots TEXT NOT NULL);
    CREATE TABLE totals (
        minute INTEGER NOT NULL,
        lane TEXT NOT NULL,
        recipe TEXT NOT NULL,
        batch INTEGER NOT NULL,
        totals TEXT NOT NULL,
        PRIMARY KEY (minute, lane, recipe)) WITHOUT ROWID;
)"};

Path damage_marker(const Path& state) {
    return state / "journal.is-damaged";
}

bool is_damaged(const Path& state, bool is_expected) {
    const Path file = journal_path(state);
    if (exists(damage_marker(state))) return true;
    if (!exists(file)) return is_expected || exists(Path(file) += "-wal");
    if (file_size(file) == 0) return is_expected;  // opening it would delete its log
    try {
        SQLite::Database database = open_journal(state, SQLite::OPEN_READWRITE);
        if (version_of(database) == 0) {
            return is_expected || database.execAndGet("SELECT count(*) FROM sqlite_schema").getInt() > 0;
        }
        // Reading all of a large journal would delay the start. Damage there is noted when it is met.
        if (file_size(file) < 32 * megabyte) {
            return database.execAndGet("PRAGMA quick_check(1)").getString() != "ok";
        }
        database.execAndGet("SELECT max(seq) FROM results");
        return false;
    } catch (const SQLite::Exception& error) {
        if (!means_damage(error)) throw;
        return true;
    }
}

}  // namespace

bool means_damage(const SQLite::Exception& error) {
    return error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB;
}

Totals totals_in(const SQLite::Column& column) try {
    return Totals::from_text(column.getString());
} catch (const Json::exception&) {
    throw SQLite::Exception("a minute's totals are garbled", SQLITE_CORRUPT);
}

int version_of(SQLite::Database& database) {
    return database.execAndGet("PRAGMA user_version").getInt();
}

SQLite::Database open_database(const Path& file, int sqlite_flags, int latest_version) {
    constexpr int busy_timeout_ms = 250;
    SQLite::Database database(file.string(), sqlite_flags | SQLite::OPEN_NOMUTEX, busy_timeout_ms);
    // The log's index keeps its place on the disk, so that a restart works when the disk is full.
    int persists = 1;
    sqlite3_file_control(database.getHandle(), "main", SQLITE_FCNTL_PERSIST_WAL, &persists);
    if (const int version = version_of(database); version > latest_version) {
        throw Error("{} has format {} from a later release, and this one reads up to {}", file.string(),
                    version, latest_version);
    }
    return database;
}

Path set_aside_database(const Path& database) {
    Path folder = database.parent_path() / ("damaged-" + to_iso(wall_now()));
    create_directory(folder);
    for (const char* suffix : {"", "-wal", "-shm"}) {
        if (const Path file = Path(database) += suffix; exists(file)) rename(file, folder / file.filename());
    }
    return folder;
}

Path prepare_journal(const Path& state, bool is_expected) {
    Path damaged = is_damaged(state, is_expected) ? set_aside_database(journal_path(state)) : Path();
    if (!damaged.empty()) remove(damage_marker(state));
    SQLite::Database database = open_journal(state, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    // A copy made with VACUUM INTO has lost this mode.
    if (database.execAndGet("PRAGMA journal_mode = WAL").getString() != "wal") {
        throw Error("{} cannot have a write-ahead log; keep the state on a local disk",
                    journal_path(state).string());
    }
    for (int version = version_of(database); version < journal_version; ++version) {
        database.exec(fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT",
                                  migrations.at(static_cast<std::size_t>(version)), version + 1));
    }
    return damaged;
}

void rethrow_noting_damage(const Path& state, const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_BUSY) {
        throw JournalLocked("another program has locked {}", journal_path(state).string());
    }
    if (!means_damage(error)) throw;
    std::ofstream(damage_marker(state)) << error.what() << '\n';
    throw JournalDamaged("{} is damaged, and a restart will set it aside", journal_path(state).string());
}

}  // namespace oresight
