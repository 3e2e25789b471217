#pragma once

#include "service/base/files.hpp"
#include "service/domain/piece.hpp"

namespace oresight {

struct ArchiveSettings {
    Each<Decision, bool> keep{};
    /// Also keeps every Nth pair, whatever its decision.
    std::uint64_t every = 0;
    std::uintmax_t quota_bytes = 10'240 * megabyte;
    std::uintmax_t reserve_bytes = 1024 * megabyte;
    /// For copies of the pairs that give way, or 0.
    std::uintmax_t lossy_quota_bytes = quota_bytes / 2;

    friend bool operator==(const ArchiveSettings&, const ArchiveSettings&) = default;
};

}  // namespace oresight
