#pragma once

#include <deque>
#include <string>
#include <unordered_set>

namespace oresight {

/// The ids of a lane's last few thousand pairs.
class RecentIds {
public:
    void add(const std::string& id) {
        constexpr std::size_t most = 4096;
        newest_ = id;
        if (!known_.insert(id).second) return;
        by_age_.push_back(id);
        if (by_age_.size() <= most) return;
        known_.erase(by_age_.front());
        by_age_.pop_front();
    }

    [[nodiscard]] bool contains(const std::string& id) const { return known_.contains(id); }
    [[nodiscard]] bool is_newest(const std::string& id) const { return id == newest_; }

private:
    std::unordered_set<std::string> known_;
    std::deque<std::string> by_age_;
    std::string newest_;
};

}  // namespace oresight
