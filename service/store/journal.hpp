#pragma once

#include <memory>
#include <span>
#include <vector>

#include "service/base/files.hpp"
#include "service/domain/receipt.hpp"

namespace oresight {

using SharedRecord = std::shared_ptr<const Record>;

class JournalDamaged : public Error {
public:
    using Error::Error;
};

/// A receipt, with the lane and the result that it belongs to.
struct Obligation {
    std::string lane;
    Seq seq = 0;
    Receipt receipt;
};

/// What must reach the journal in one transaction. An amendment of the ledger has no record.
struct Change {
    SharedRecord record;
    std::vector<Obligation> obligations;
};

/// The journal's writing side. One thread commits and another does the rest. Failures throw.
class Journal {
public:
    explicit Journal(const Path& state);
    ~Journal();

    /// Where a damaged journal was put at this start, if one was.
    [[nodiscard]] const Path& set_aside_in() const;
    [[nodiscard]] Seq newest_at_start() const;

    /// All or nothing. It survives a crash of the process at once, and a power cut after `sync`.
    void commit(std::span<const Change> changes);

    void sync();
    /// Keeps the write-ahead log short.
    void checkpoint();
    /// Removes a few of the oldest results beyond `keep`. False where there were none.
    bool prune_some(std::int64_t keep);

private:
    struct Database;
    std::unique_ptr<Database> database_;
};

}  // namespace oresight
