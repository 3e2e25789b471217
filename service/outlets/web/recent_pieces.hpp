#pragma once

#include <deque>
#include <mutex>

#include "service/outlets/status.hpp"

namespace oresight::web {

/// The last pieces that one lane has judged by one recipe. Any thread may call it.
class RecentPieces {
public:
    void add(const Verdict& verdict);

    /// The reply of `/api/pieces`.
    [[nodiscard]] Json describe(const LaneStatus& lane) const;
    /// What `/api/trend` tells of them.
    [[nodiscard]] Json sums_and_grades() const;

private:
    mutable std::mutex mutex_;
    std::string recipe_hash_;
    std::deque<Piece> pieces_;
};

}  // namespace oresight::web
