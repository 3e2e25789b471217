#pragma once

#include <SQLiteCpp/Database.h>

#include <string>

namespace oresight::test {

/// The first value that `sql` gives, as another program sees it.
inline std::string query(const std::string& journal_file, const std::string& sql) {
    return SQLite::Database(journal_file, SQLite::OPEN_READONLY, 60'000).execAndGet(sql).getString();
}

}  // namespace oresight::test
