#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "tests/system/line.hpp"

namespace oresight::test {

/// A few synthetic pairs as BMP files, each with the reference's sum.
class Stock {
public:
    Stock(Size size, const SharedModel& model);

    [[nodiscard]] const std::string& file(std::uint64_t id, Side side) const {
        return pairs_[id % pairs_.size()].files[side];
    }
    [[nodiscard]] std::uint32_t sum(std::uint64_t id) const { return pairs_[id % pairs_.size()].sum; }

private:
    struct Pair {
        Each<Side, std::string> files;
        std::uint32_t sum = 0;
    };
    std::vector<Pair> pairs_;
};

/// Feeds one lane a batch at a time, and expects exactly one right result for each pair. One thread feeds,
/// and any other may report.
class Feeder {
public:
    /// `source` is a socket's address, or a watched folder.
    Feeder(std::string source, const Stock& stock) : source_(std::move(source)), stock_(stock) {}

    /// Returns once each pair has its result.
    void feed(std::size_t pairs);
    void note_result(const Json& result);
    /// Call it once all results from before a restart have been noted. What has none by then was lost with
    /// its socket, and is sent again.
    void note_restart();

    [[nodiscard]] std::uint64_t sent_again() const { return sent_again_; }

private:
    void send(const std::set<std::uint64_t>& ids);

    const std::string source_;
    const Stock& stock_;
    std::optional<Client> socket_;
    std::uint64_t last_id_ = 0;
    std::uint64_t sent_again_ = 0;
    int connected_after_ = 0;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::set<std::uint64_t> awaited_;
    int restarts_ = 0;
};

}  // namespace oresight::test
