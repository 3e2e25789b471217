#include "service/store/journal_reader.hpp"

#include "service/store/journal_file.hpp"

namespace oresight {
namespace {

constexpr std::size_t most_bytes_a_page = 4 * megabyte;

SharedRecord next_record(Query& query) {
    if (!query.step()) return nullptr;
    return std::make_shared<Record>(Record{query[0].getInt64(), query[1].getInt64(),
                                           WallTime(Microseconds(query[2].getInt64())), query[3].getString(),
                                           query[4].getString(), query[5].getString(),
                                           named<Decision>(query[6].getString()).value_or(Decision::fault)});
}

std::vector<SharedRecord> all_records(Query&& query) {
    std::vector<SharedRecord> records;
    for (std::size_t bytes = 0; bytes < most_bytes_a_page;) {
        SharedRecord record = next_record(query);
        if (!record) break;
        bytes += records.emplace_back(std::move(record))->json.size();
    }
    return records;
}

SharedRecord first_record(Query&& query) {
    return next_record(query);
}

}  // namespace

struct JournalReader::Database {
    explicit Database(Path folder) : state(std::move(folder)) {}

    Path state;
    SQLite::Database reader = open_journal(state, SQLite::OPEN_READONLY);
    // `export` may meet a journal that no daemon has migrated yet.
    const bool is_format_1 = version_of(reader) == 1;
    const std::string select =
        fmt::format("SELECT seq, previous, time, lane, frame, json, coalesce({}, {}) FROM results ",
                    is_format_1 ? "NULL" : "decision", decision_in_json);
    SQLite::Statement after{reader, select + "WHERE seq > ? ORDER BY seq LIMIT ?"};
    SQLite::Statement after_of_lane{reader, select + "WHERE lane = ? AND seq > ? ORDER BY seq LIMIT ?"};
    SQLite::Statement before{reader, select + "WHERE lane = ? AND seq < ? ORDER BY seq DESC LIMIT ?"};
    SQLite::Statement newest{reader, select + "ORDER BY seq DESC LIMIT 1"};
    SQLite::Statement newest_of_lane{reader, select + "WHERE lane = ? ORDER BY seq DESC LIMIT 1"};
    SQLite::Statement newest_of_frame{reader,
                                      select + "WHERE lane = ? AND frame = ? ORDER BY seq DESC LIMIT 1"};
    SQLite::Statement stamp{reader, "SELECT * FROM files WHERE lane = ? AND side = ? AND name = ?"};
    SQLite::Statement files{
        reader,
        "SELECT side, name FROM files WHERE lane = ? AND (side, name) > (?, ?) ORDER BY side, name LIMIT 32"};
};

JournalReader::JournalReader(const Path& state) try : database_(std::make_unique<Database>(state)) {
} catch (const SQLite::Exception& error) {
    throw Error("cannot read {}: {}", journal_path(state).string(), error.what());
}

JournalReader::~JournalReader() = default;

std::vector<SharedRecord> JournalReader::after(Seq seq, std::size_t limit) try {
    return all_records(Query(database_->after, seq, static_cast<std::int64_t>(limit)));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::vector<SharedRecord> JournalReader::after(const std::string& lane, Seq seq, std::size_t limit) try {
    return all_records(Query(database_->after_of_lane, lane, seq, static_cast<std::int64_t>(limit)));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::vector<SharedRecord> JournalReader::before(const std::string& lane, Seq seq, std::size_t limit) try {
    return all_records(Query(database_->before, lane, seq, static_cast<std::int64_t>(limit)));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

SharedRecord JournalReader::newest(const std::optional<std::string>& lane,
                                   const std::optional<std::string>& frame) try {
    if (lane && frame) return first_record(Query(database_->newest_of_frame, *lane, *frame));
    return lane ? first_record(Query(database_->newest_of_lane, *lane))
                : first_record(Query(database_->newest));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

ResultShape JournalReader::shape_of(const std::string& lane) try {
    ResultShape shape;
    if (database_->is_format_1) return shape;
    SQLite::Statement select(database_->reader, "SELECT kind, class FROM shapes WHERE ?1 IN (lane, '')");
    for (Query query(select, lane); query.step();) {
        const std::string kind = query[0].getString();
        if (kind == "pieces") shape.has_pieces = true;
        if (kind == "shots") shape.has_shots = true;
        if (kind == "class") shape.classes.insert(query[1].getString());
    }
    return shape;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::map<Seq, Fates> JournalReader::fates_of(Seq first, Seq last) try {
    std::map<Seq, Fates> found;
    if (database_->is_format_1) return found;
    SQLite::Statement select(database_->reader,
                             "SELECT seq, plc, shots FROM fates WHERE seq BETWEEN ? AND ?");
    for (Query query(select, first, last); query.step();) {
        const Seq seq = query[0].getInt64();
        found[seq] = {seq, named<PlcFate>(query[1].getString()), fates_from(query[2].getString())};
    }
    return found;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::vector<TotalsRow> JournalReader::totals() try {
    std::vector<TotalsRow> rows;
    if (database_->is_format_1) return rows;
    SQLite::Statement select(database_->reader, "SELECT * FROM totals");
    for (Query query(select); query.step();) rows.push_back(totals_row(query));
    return rows;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::optional<FileStamp> JournalReader::stamp_of(const std::string& lane, const WatchedFile& file) try {
    Query query(database_->stamp, lane, static_cast<int>(file.side), file.name);
    if (!query.step()) return std::nullopt;
    return FileStamp{query[3].getInt64(), query[4].getInt64(), query[5].getInt64()};
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::vector<WatchedFile> JournalReader::files_after(const std::string& lane, const WatchedFile& file) try {
    std::vector<WatchedFile> files;
    for (Query query(database_->files, lane, static_cast<int>(file.side), file.name); query.step();) {
        files.push_back({static_cast<Side>(query[0].getInt()), query[1].getString()});
    }
    return files;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

}  // namespace oresight
