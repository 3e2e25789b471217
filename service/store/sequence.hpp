#pragma once

#include <mutex>

#include "service/store/lasting_number.hpp"

namespace oresight {

/// Gives out `seq`, and keeps it from ever being reused, even where the journal is full or lost, by reserving
/// blocks of it ahead in a small synced file. Its lock on that file keeps a second daemon out. Any thread may
/// call it.
class Sequence {
public:
    /// No other is given out while it lasts, so whatever its holder queues is in order.
    struct Turn {
        std::unique_lock<std::mutex> lock;
        Seq seq = 0;
        Seq previous = 0;
    };

    /// Throws `Error` where another daemon uses the folder. `has_journal` tells a lost file from a first
    /// start.
    Sequence(const Path& state, bool has_journal);

    /// The file was missing or damaged, so `seq` jumps far ahead.
    [[nodiscard]] bool was_lost() const { return was_lost_; }
    [[nodiscard]] bool was_used() const { return reserved_ > 0; }
    /// Call it once, before the rest. Nobody can have seen a `seq` above the one that it returns.
    Seq start_after(Seq newest_in_journal);

    // These two touch only memory.
    [[nodiscard]] Turn next();
    /// Call it before anybody can see `seq`. After a crash, those up to it that the journal lacks are a gap.
    void note_shown(Seq seq) { lasting_->raise_to(seq); }

    /// Waits for the disk only where `seq` is not reserved yet. Throws `Error` where that fails.
    void reserve_through(Seq seq);
    /// Keeps the reserve well ahead, so that `reserve_through` need not wait. One thread calls it every
    /// second.
    void top_up();
    /// Returns the reserve, so that the next start goes on without a jump.
    void close();

private:
    void read_file();
    void write_file(Seq reserved);

    const Path path_;
    FileDescriptor file_;
    const std::string boot_id_;
    /// Names the shared memory that tells the next start the last `seq` that this one showed.
    const std::string run_id_;
    std::string earlier_run_id_;
    bool was_lost_ = false;
    std::optional<LastingNumber> lasting_;

    std::mutex issuing_mutex_;
    Seq next_ = 1;
    std::atomic<Seq> issued_ = 0;

    std::mutex file_mutex_;
    std::atomic<Seq> reserved_ = 0;
    Seq issued_at_top_up_ = 0;
};

}  // namespace oresight
