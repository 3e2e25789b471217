#include "service/store/history.hpp"

#include <SQLiteCpp/Transaction.h>

#include "service/store/journal_file.hpp"

namespace oresight {
namespace {

constexpr int history_version = 1;
constexpr std::int64_t most_episodes = 100'000;
constexpr std::int64_t minutes_a_day = std::chrono::minutes(std::chrono::days(1)).count();

constexpr const char* history_tables = R"(
    CREATE TABLE totals (
        minute INTEGER NOT NULL,
        lane TEXT NOT NULL,
        recipe TEXT NOT NULL,
        batch INTEGER NOT NULL,
        totals TEXT NOT NULL,
        PRIMARY KEY (minute, lane, recipe, batch)) WITHOUT ROWID;
    CREATE TABLE alarms (
        since INTEGER NOT NULL,
        lane TEXT NOT NULL,
        name TEXT NOT NULL,
        message TEXT NOT NULL,
        until INTEGER NOT NULL,
        times INTEGER NOT NULL,
        is_over INTEGER NOT NULL,
        PRIMARY KEY (since, lane, name));
)";

template <typename Work>
auto naming_failures(const Path& file, Work work) try {
    return work();
} catch (const SQLite::Exception& error) {
    if (means_damage(error)) throw JournalDamaged("{} is damaged", file.string());
    throw Error("{}: {}", file.string(), error.what());
}

SQLite::Database open_history(const Path& file, History::Access access) {
    if (access == History::Access::read) return open_database(file, SQLite::OPEN_READONLY, history_version);
    SQLite::Database database =
        open_database(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, history_version);
    database.exec(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
    if (version_of(database) == 0) {
        database.exec(
            fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", history_tables, history_version));
    }
    return database;
}

std::int64_t microseconds_of(WallTime time) {
    return time.time_since_epoch().count();
}

}  // namespace

struct History::Database {
    Path file;
    SQLite::Database tables;
    /// A reader may come while the daemon is still making it.
    bool is_blank = version_of(tables) == 0;
};

History::History(const Path& state, Access access)
    : database_(naming_failures(path_in(state), [&] {
          return std::make_unique<Database>(path_in(state), open_history(path_in(state), access));
      })) {}

History::~History() = default;

void History::enter(std::span<const TotalsRow> rows, std::span<const AlarmEpisode> episodes) {
    naming_failures(database_->file, [&] {
        SQLite::Transaction transaction(database_->tables);
        SQLite::Statement set_totals(database_->tables, "REPLACE INTO totals VALUES (?, ?, ?, ?, ?)");
        for (const auto& [key, batch, totals] : rows) {
            Query(set_totals, number_of(key.minute), key.lane, key.recipe, batch, totals.text()).step();
        }
        SQLite::Statement set_alarm(database_->tables, "REPLACE INTO alarms VALUES (?, ?, ?, ?, ?, ?, ?)");
        for (const auto& [alarm, until, times, is_over] : episodes) {
            Query(set_alarm, microseconds_of(alarm.since), alarm.lane, alarm.name, alarm.message,
                  microseconds_of(until), times, is_over ? 1 : 0)
                .step();
        }
        transaction.commit();
    });
}

void History::prune() {
    naming_failures(database_->file, [&] {
        SQLite::Database& tables = database_->tables;
        tables.exec(
            fmt::format("DELETE FROM alarms WHERE since <= (SELECT since FROM alarms ORDER BY since DESC "
                        "LIMIT 1 OFFSET {})",
                        most_episodes));
        SQLite::Statement last_before(
            tables, "SELECT minute FROM totals WHERE minute < ? ORDER BY minute DESC LIMIT 1");
        std::int64_t first_kept = std::numeric_limits<std::int64_t>::max();
        for (int day = 0; day < days_kept; ++day) {
            Query last(last_before, first_kept);
            if (!last.step()) return;
            first_kept = last[0].getInt64() / minutes_a_day * minutes_a_day;
        }
        tables.exec(fmt::format("DELETE FROM totals WHERE minute < {}; DELETE FROM alarms WHERE until < {}",
                                first_kept, microseconds_of(Minute(std::chrono::minutes(first_kept)))));
    });
}

std::optional<Minute> History::first_minute(const std::string& lane) {
    if (database_->is_blank) return std::nullopt;
    return naming_failures(database_->file, [&] {
        SQLite::Statement select(database_->tables,
                                 "SELECT * FROM totals WHERE lane = ? ORDER BY minute LIMIT 1");
        Query first(select, lane);
        return first.step() ? std::optional(totals_row(first).key.minute) : std::nullopt;
    });
}

void History::visit_totals(Minute from, Minute to, const std::function<void(const TotalsRow&)>& visit) {
    if (database_->is_blank) return;
    naming_failures(database_->file, [&] {
        SQLite::Statement select(database_->tables, "SELECT * FROM totals WHERE minute >= ? AND minute < ?");
        for (Query query(select, number_of(from), number_of(to)); query.step();) visit(totals_row(query));
    });
}

std::vector<AlarmEpisode> History::alarms(WallTime from, WallTime to) {
    std::vector<AlarmEpisode> episodes;
    if (database_->is_blank) return episodes;
    naming_failures(database_->file, [&] {
        SQLite::Statement select(database_->tables,
                                 "SELECT * FROM alarms WHERE since < ? AND until >= ? ORDER BY since");
        for (Query query(select, microseconds_of(to), microseconds_of(from)); query.step();) {
            const auto time = [&](int column) { return WallTime(Microseconds(query[column].getInt64())); };
            episodes.push_back({{query[2].getString(), query[1].getString(), query[3].getString(), time(0)},
                                time(4),
                                query[5].getInt64(),
                                query[6].getInt() != 0});
        }
    });
    return episodes;
}

}  // namespace oresight
