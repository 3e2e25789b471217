#pragma once

#include <map>

#include "service/domain/result_csv.hpp"
#include "service/store/journal.hpp"

namespace oresight {

/// Reads the journal, also while a daemon writes it. One thread at a time uses it. Failures throw.
class JournalReader {
public:
    explicit JournalReader(const Path& state);
    ~JournalReader();

    /// Oldest first. Like `before`, it gives fewer than `limit` where they are large.
    std::vector<SharedRecord> after(Seq seq, std::size_t limit);
    std::vector<SharedRecord> after(const std::string& lane, Seq seq, std::size_t limit);
    /// Newest first.
    std::vector<SharedRecord> before(const std::string& lane, Seq seq, std::size_t limit);
    /// Null where there is none.
    SharedRecord newest(const std::optional<std::string>& lane, const std::optional<std::string>& frame);

    /// Of all that the lane has ever recorded, or with no name, any lane.
    ResultShape shape_of(const std::string& lane);
    /// For the results from `first` to `last` on which an ejector has reported.
    std::map<Seq, Fates> fates_of(Seq first, Seq last);

    /// Those of the last minutes, which the history may not have yet.
    std::vector<TotalsRow> totals();

    std::optional<FileStamp> stamp_of(const std::string& lane, const WatchedFile& file);
    std::vector<WatchedFile> files_after(const std::string& lane, const WatchedFile& file);

private:
    struct Database;
    std::unique_ptr<Database> database_;
};

}  // namespace oresight
