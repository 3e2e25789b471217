#pragma once

#include "service/store/journal_reader.hpp"

namespace oresight {

/// Which results are wanted. What is empty matches all.
struct Selection {
    WallTime from = WallTime::min();
    WallTime to = WallTime::max();  ///< left out
    std::string lane;
    std::optional<Decision> decision;
    /// In lower case, and found in any.
    std::string frame_part;

    /// Takes ISO 8601 or nothing for each. Throws `Error`.
    void set_times(const std::string& from_text, const std::string& to_text);
    [[nodiscard]] bool matches(const Record& record) const;
};

/// Walks from the oldest result to the one that was the newest at the start. Its reads are short, so the
/// daemon can trim its log however slowly they are taken. One thread at a time uses it.
class JournalScan {
public:
    struct Page {
        std::vector<SharedRecord> records;
        /// The first and last `seq` of each run within the selection's times that was pruned or lost.
        std::vector<std::pair<Seq, Seq>> gaps;
    };

    JournalScan(JournalReader& journal, Selection selection);

    /// Nothing at the end. A page may be empty.
    std::optional<Page> next();

private:
    JournalReader& journal_;
    Selection selection_;
    Seq end_ = 0;
    Seq last_seq_ = 0;
    WallTime last_time_ = WallTime::min();
};

}  // namespace oresight
