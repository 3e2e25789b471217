#pragma once

#include "service/store/change.hpp"

namespace oresight {

class JournalDamaged : public Error {
public:
    using Error::Error;
};

/// Another program is writing to it, so a later try may work.
class JournalLocked : public Error {
public:
    using Error::Error;
};

/// The journal keeps the newest results within both.
struct JournalBounds {
    std::int64_t results = 10'000'000;
    std::optional<std::uintmax_t> stated_bytes;

    /// Unless stated, three times what so many results of one stone take.
    [[nodiscard]] std::uintmax_t bytes() const {
        return stated_bytes.value_or(std::max(1024 * static_cast<std::uintmax_t>(results), 1024 * megabyte));
    }
    friend bool operator==(const JournalBounds&, const JournalBounds&) = default;
};

[[nodiscard]] bool has_journal(const Path& state);

/// The journal's writing side. One thread commits and another does the rest. Failures throw.
class Journal {
public:
    /// Where one `is_expected`, a journal that is missing or empty counts as damaged.
    explicit Journal(const Path& state, bool is_expected = false);
    ~Journal();

    /// Where a damaged journal was put at this start, if one was.
    [[nodiscard]] const Path& set_aside_in() const;
    [[nodiscard]] Seq newest_at_start() const;

    /// All or nothing. It survives a crash of the process at once, and a power cut after `sync`.
    void commit(std::span<const Change> changes);

    /// For totals that the history has now. A row that has grown since stays. Any thread may call it.
    void forget(std::span<const TotalsRow> rows);

    void sync();
    /// Starts the write-ahead log over, where it has `longest` bytes or more. Commits wait only for the last
    /// step, which takes three syncs.
    void checkpoint(std::uintmax_t longest);
    /// Removes a few of the oldest results beyond the bounds. False where there was nothing to do.
    bool prune_some(const JournalBounds& bounds);

private:
    struct Database;
    std::unique_ptr<Database> database_;
};

}  // namespace oresight
