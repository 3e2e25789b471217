#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/model.hpp"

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
    std::int64_t digest = 0;    ///< of inode, birth, size and content, which `touch` leaves alone; or 0

    friend bool operator==(FileStamp, FileStamp) = default;
};

/// An entry in the ledger of judged files. Without a stamp it removes the entry.
struct FileMark {
    WatchedFile file;
    std::optional<FileStamp> stamp;
};

/// A sender that has asked for its pair's result line. Any thread may call it.
class Requester {
public:
    virtual ~Requester() = default;
    /// Tells a lane's connections apart.
    [[nodiscard]] virtual std::uint64_t connection() const = 0;
    /// Does not block.
    virtual void answer(const std::string& line) = 0;
};

/// What a frame's source is owed once the frame has a result. The pipeline only carries it.
struct Receipt {
    /// Committed in one transaction with the result.
    std::vector<FileMark> marks;
    std::shared_ptr<Requester> requester;
};

}  // namespace oresight
