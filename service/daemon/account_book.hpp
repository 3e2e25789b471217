#pragma once

#include <map>
#include <mutex>

#include "service/store/change.hpp"

namespace oresight {

/// Remembers where a lane's results counted in the totals, so that their fates can count there too, however
/// much later they come. Any thread may call it.
class AccountBook {
public:
    void note(Seq seq, const Change::Account& account) {
        // A PLC's queue may hold a result for an hour.
        constexpr std::size_t most_kept = 256;
        const std::scoped_lock lock(mutex_);
        if (!from_.empty() && from_.rbegin()->second == account) return;
        from_.emplace(seq, account);
        if (from_.size() > most_kept) from_.erase(from_.begin());
    }

    /// Of a result that was noted.
    [[nodiscard]] Change::Account of(Seq seq) const {
        const std::scoped_lock lock(mutex_);
        const auto after = from_.upper_bound(seq);
        return (after == from_.begin() ? after : std::prev(after))->second;
    }

private:
    mutable std::mutex mutex_;
    std::map<Seq, Change::Account> from_;
};

}  // namespace oresight
