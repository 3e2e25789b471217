#pragma once

#include <map>

#include "service/domain/names.hpp"
#include "service/health/outline.hpp"

namespace oresight::health {

/// Where one of a stream's cameras sees a piece some strips after the other, this finds the outlines that
/// belong together. One thread at a time uses it.
class Stagger {
public:
    /// The front sees a piece `lag` strips after the back. Nothing where the earlier strip is not known.
    std::optional<Each<Side, Outline>> align(Each<Side, Outline> outlines, std::uint64_t strip, int lag) {
        if (lag == 0) return outlines;
        const Side leader = lag > 0 ? Side::back : Side::front;
        const auto distance = static_cast<std::uint64_t>(std::abs(lag));
        earlier_.erase(earlier_.upper_bound(strip), earlier_.end());
        earlier_[strip] = outlines[leader];
        while (earlier_.begin()->first + distance < strip) earlier_.erase(earlier_.begin());
        if (earlier_.begin()->first + distance != strip) return std::nullopt;
        outlines[leader] = earlier_.begin()->second;
        return outlines;
    }

private:
    std::map<std::uint64_t, Outline> earlier_;
};

}  // namespace oresight::health
