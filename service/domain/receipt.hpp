#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "service/domain/record.hpp"

namespace oresight {

struct WatchedFile {
    Side side = Side::front;
    std::string name;

    friend auto operator<=>(const WatchedFile&, const WatchedFile&) = default;
};

/// Tells one version of a file from the next.
struct FileStamp {
    std::int64_t identity = 0;  ///< a hash of inode, birth, size and modification time
    std::int64_t changed = 0;   ///< the status change time, which `chmod` moves too

    friend bool operator==(FileStamp, FileStamp) = default;
};

/// An entry in the ledger of judged files. Without a stamp it removes the entry.
struct FileMark {
    WatchedFile file;
    std::optional<FileStamp> stamp;
};

/// Whoever asked for a pair's result line.
class Asker {
public:
    virtual ~Asker() = default;
    /// Tells a lane's connections apart.
    [[nodiscard]] virtual std::uint64_t connection() const = 0;
    /// Must not block.
    virtual void answer(const std::string& line) = 0;
};

/// What a frame's source is owed once the frame has a result. Every part is optional.
struct Receipt {
    /// Committed in one transaction with the result.
    std::function<FileMark()> mark;
    std::shared_ptr<Asker> asker;
    /// Runs once the result has been sent on, and must not block.
    std::function<void(const Record&)> on_published;
    /// Runs once a power cut can no longer lose the result and its `mark`, which it needs.
    std::function<void(Seq)> on_durable;
};

}  // namespace oresight
