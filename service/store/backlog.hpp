#pragma once

#include <deque>
#include <map>

#include "service/store/journal.hpp"

namespace oresight {

/// The changes that the journal has not taken yet. They pile up while it cannot be written, so the oldest
/// results give way. Their watched files stay judged, at one entry for each file that is still there.
class Backlog {
public:
    explicit Backlog(std::size_t most_results) : most_results_(most_results) {}

    void add(Change change);
    /// Removes the oldest, up to `count`.
    [[nodiscard]] std::vector<Change> take(std::size_t count);
    /// Undoes the last `take`.
    void put_back(std::vector<Change> changes);
    /// Lets go of the results that are too many.
    void trim();

    [[nodiscard]] std::size_t size() const { return orphans_.size() + changes_.size(); }
    [[nodiscard]] std::size_t results() const { return results_; }

private:
    void adopt(Obligation orphan);

    const std::size_t most_results_;
    /// What is left of the changes that gave way, by lane and file.
    std::map<std::pair<std::string, WatchedFile>, Obligation> orphans_;
    std::deque<Change> changes_;
    std::size_t results_ = 0;
};

}  // namespace oresight
