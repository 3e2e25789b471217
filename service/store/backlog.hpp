#pragma once

#include <deque>
#include <map>

#include "service/store/change.hpp"

namespace oresight {

/// Changes that wait for the disk. They pile up while it stalls or is full, so the oldest results give way.
/// Their watched files stay judged, at one entry for each file that is still there, and they still count in
/// the totals.
class Backlog {
public:
    struct Bounds {
        std::size_t results = 0;
        std::size_t bytes = 0;
    };

    explicit Backlog(Bounds bounds) : bounds_(bounds) {}

    void add(Change change);
    /// Removes the oldest, up to `count`.
    [[nodiscard]] std::vector<Change> take(std::size_t count);
    /// Undoes the last `take`.
    void put_back(std::vector<Change> changes);
    /// Lets go of the results that are too many, and returns how many they were.
    std::size_t trim();

    [[nodiscard]] std::size_t size() const { return orphans_.size() + totals_.size() + changes_.size(); }
    [[nodiscard]] std::size_t results() const { return used_.results; }

private:
    void count(const Change& change);
    Change take_oldest();

    const Bounds bounds_;
    /// What is left of the changes that gave way.
    std::map<std::pair<Recipient*, WatchedFile>, FileStamp> orphans_;
    std::map<std::tuple<Recipient*, Minute, std::string>, Totals> totals_;
    std::deque<Change> changes_;
    Bounds used_;
};

}  // namespace oresight
