#pragma once

#include <atomic>
#include <optional>

#include "service/domain/result.hpp"

namespace oresight::mqtt {

/// The last result that the broker has confirmed, kept across restarts as a line of text. Any thread may ask
/// for `seq`, and one calls the rest.
class Bookmark {
public:
    /// Without a file, it starts at `newest`.
    Bookmark(Path file, Seq newest);

    [[nodiscard]] Seq seq() const { return seq_; }
    /// Saves at once, unless that would give a slow disk more than half of the caller's time. A later call
    /// then makes up for it.
    void move_to(Seq seq);
    void save();

private:
    const Path file_;
    std::atomic<Seq> seq_;
    std::optional<Seq> saved_;
    Clock::time_point next_save_;
};

}  // namespace oresight::mqtt
