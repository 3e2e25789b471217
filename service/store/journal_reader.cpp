#include "service/store/journal_reader.hpp"

#include "service/store/journal_file.hpp"

namespace oresight {
namespace {

SharedRecord next_record(Run& run) {
    if (!run.step()) return nullptr;
    return std::make_shared<Record>(Record{run[0].getInt64(), run[1].getInt64(),
                                           WallTime(Microseconds(run[2].getInt64())), run[3].getString(),
                                           run[4].getString(), run[5].getString()});
}

std::vector<SharedRecord> all_records(Run&& run) {
    std::vector<SharedRecord> records;
    while (SharedRecord record = next_record(run)) records.push_back(std::move(record));
    return records;
}

SharedRecord first_record(Run&& run) {
    return next_record(run);
}

}  // namespace

struct JournalReader::Database {
    explicit Database(Path folder) : state(std::move(folder)) {}

    Path state;
    SQLite::Database reader = open_journal(state, SQLite::OPEN_READONLY);
    SQLite::Statement after{reader, "SELECT * FROM results WHERE seq > ? ORDER BY seq LIMIT ?"};
    SQLite::Statement before{reader,
                             "SELECT * FROM results WHERE lane = ? AND seq < ? ORDER BY seq DESC LIMIT ?"};
    SQLite::Statement newest{reader, "SELECT * FROM results ORDER BY seq DESC LIMIT 1"};
    SQLite::Statement newest_of_lane{reader,
                                     "SELECT * FROM results WHERE lane = ? ORDER BY seq DESC LIMIT 1"};
    SQLite::Statement newest_of_frame{
        reader, "SELECT * FROM results WHERE lane = ? AND frame = ? ORDER BY seq DESC LIMIT 1"};
    SQLite::Statement stamp{reader,
                            "SELECT identity, changed FROM files WHERE lane = ? AND side = ? AND name = ?"};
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
    return all_records(Run(database_->after, seq, static_cast<std::int64_t>(limit)));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::vector<SharedRecord> JournalReader::before(const std::string& lane, Seq seq, std::size_t limit) try {
    return all_records(Run(database_->before, lane, seq, static_cast<std::int64_t>(limit)));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

SharedRecord JournalReader::newest(const std::optional<std::string>& lane,
                                   const std::optional<std::string>& frame) try {
    if (lane && frame) return first_record(Run(database_->newest_of_frame, *lane, *frame));
    return lane ? first_record(Run(database_->newest_of_lane, *lane)) : first_record(Run(database_->newest));
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::optional<FileStamp> JournalReader::stamp_of(const std::string& lane, const WatchedFile& file) try {
    Run run(database_->stamp, lane, static_cast<int>(file.side), file.name);
    return run.step() ? std::optional(FileStamp{run[0].getInt64(), run[1].getInt64()}) : std::nullopt;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

std::vector<WatchedFile> JournalReader::files_after(const std::string& lane, const WatchedFile& file) try {
    std::vector<WatchedFile> files;
    for (Run run(database_->files, lane, static_cast<int>(file.side), file.name); run.step();) {
        files.push_back({static_cast<Side>(run[0].getInt()), run[1].getString()});
    }
    return files;
} catch (const SQLite::Exception& error) {
    rethrow_noting_damage(database_->state, error);
}

}  // namespace oresight
