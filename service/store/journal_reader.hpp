#pragma once

#include "service/store/journal.hpp"

namespace oresight {

/// Reads the journal, also while a daemon writes it. One thread at a time uses it. Failures throw.
class JournalReader {
public:
    explicit JournalReader(const Path& state);
    ~JournalReader();

    /// Oldest first.
    std::vector<SharedRecord> after(Seq seq, std::size_t limit);
    /// Newest first.
    std::vector<SharedRecord> before(const std::string& lane, Seq seq, std::size_t limit);
    /// Null where there is none.
    SharedRecord newest(const std::optional<std::string>& lane, const std::optional<std::string>& frame);

    std::optional<FileStamp> stamp_of(const std::string& lane, const WatchedFile& file);
    std::vector<WatchedFile> files_after(const std::string& lane, const WatchedFile& file);

private:
    struct Database;
    std::unique_ptr<Database> database_;
};

}  // namespace oresight
