#pragma once

#include <atomic>
#include <mutex>

#include "service/base/files.hpp"
#include "service/domain/result.hpp"

namespace oresight {

/// Keeps `seq` from ever being reused, even where the journal is full or lost, by reserving blocks of it
/// in a small synced file. Its lock on that file keeps a second daemon out. Any thread may call it.
class Sequence {
public:
    /// Throws `Error` where another daemon uses the folder.
    explicit Sequence(const Path& state);

    struct Start {
        Seq next = 1;
        /// No client can have seen a result after this one.
        Seq last_published = 0;
    };
    /// Call it once, before the rest.
    Start start_after(Seq newest_in_journal);

    /// Waits for the disk only where `seq` is not reserved yet. Throws `Error` where that fails.
    void reserve_through(Seq seq);
    /// Keeps the reserve well ahead, so that `reserve_through` need not wait.
    void top_up();
    /// Not synced: it is believed only until the machine restarts.
    void note_published(Seq seq);
    /// Returns the reserve, so that the next start goes on without a jump.
    void close();

private:
    [[nodiscard]] bool write_line() const;
    void reserve_exactly(Seq reserved);

    Path path_;
    FileDescriptor file_;
    std::string boot_id_;
    std::mutex reserving_mutex_;
    std::mutex mutex_;
    Seq reserved_ = 0;
    Seq published_ = 0;
    std::atomic<Seq> safely_reserved_ = 0;
};

}  // namespace oresight
