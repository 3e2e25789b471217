#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/VariadicBind.h>

#include "service/base/files.hpp"
#include "service/domain/totals.hpp"

namespace oresight {

inline constexpr int journal_version = 2;

/// The SQL for a result's decision where the column is missing or not filled in yet.
inline constexpr const char* decision_in_json =
    "iif(json_valid(json), json_extract(json, '$.decision'), 'fault')";

inline Path journal_path(const Path& state) {
    return state / "journal.db";
}

/// Throws `Error` for one that a later release wrote.
SQLite::Database open_database(const Path& file, int sqlite_flags, int latest_version);
inline SQLite::Database open_journal(const Path& state, int sqlite_flags) {
    return open_database(journal_path(state), sqlite_flags, journal_version);
}

bool means_damage(const SQLite::Exception& error);
/// Moves it with its log into a new folder beside it, and returns that.
Path set_aside_database(const Path& database);

int version_of(SQLite::Database& database);

/// Makes the journal where there is none, and brings an older one up to this format. A damaged one is set
/// aside, and its new path returned.
Path prepare_journal(const Path& state, bool is_expected);

/// Call it while handling `error`. Damage becomes `JournalDamaged`, and has the next start set the journal
/// aside. Another program's lock becomes `JournalLocked`.
[[noreturn]] void rethrow_noting_damage(const Path& state, const SQLite::Exception& error);

/// Binds a statement's parameters, and resets it at the end, so that no read keeps the log from shrinking.
class Query {
public:
    template <typename... Parameters>
    explicit Query(SQLite::Statement& statement, const Parameters&... parameters) : statement_(statement) {
        SQLite::bind(statement, parameters...);
    }
    ~Query() { statement_.tryReset(); }
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;

    bool step() { return statement_.executeStep(); }
    SQLite::Column operator[](int column) const { return statement_.getColumn(column); }

private:
    SQLite::Statement& statement_;
};

inline std::int64_t number_of(Minute minute) {
    return minute.time_since_epoch().count();
}

/// Text that is not theirs counts as damage to the database.
Totals totals_in(const SQLite::Column& column);

/// The journal and the history have the same columns for totals.
inline TotalsRow totals_row(const Query& query) {
    return {{Minute(std::chrono::minutes(query[0].getInt64())), query[1].getString(), query[2].getString()},
            query[3].getInt64(),
            totals_in(query[4])};
}

}  // namespace oresight
