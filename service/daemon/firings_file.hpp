#pragma once

#include "service/base/files.hpp"
#include "service/domain/alarms.hpp"

namespace oresight {

/// Keeps the count of each valve's firings across restarts, as a line of text for each.
class FiringsFile {
public:
    /// What is damaged counts from 0 again, with a warning.
    FiringsFile(Path file, AlarmSwitch alarm);

    /// Both take the firings since the daemon's start.
    [[nodiscard]] std::vector<std::uint64_t> total_with(std::vector<std::uint64_t> firings) const;
    void save(std::vector<std::uint64_t> firings) const;

private:
    Path file_;
    AlarmSwitch alarm_;
    std::vector<std::uint64_t> at_start_;
};

}  // namespace oresight
