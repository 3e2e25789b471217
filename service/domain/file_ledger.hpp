#pragma once

#include <vector>

#include "service/domain/receipt.hpp"

namespace oresight {

/// The files that a lane has judged. One thread at a time uses it.
class FileLedger {
public:
    virtual ~FileLedger() = default;
    [[nodiscard]] virtual std::optional<FileStamp> find(const WatchedFile& file) = 0;
    /// The next few entries after `file`, in order.
    [[nodiscard]] virtual std::vector<WatchedFile> after(const WatchedFile& file) = 0;
    /// A damaged ledger knows no file, until the next start replaces it.
    [[nodiscard]] virtual bool is_damaged() const = 0;
    /// Has a mark committed that belongs to no result. It does not wait for that.
    virtual void amend(FileMark mark) = 0;
};

}  // namespace oresight
