#include "service/daemon/firings_file.hpp"

#include <fmt/format.h>

#include <sstream>

#include "service/base/log.hpp"
#include "service/base/text.hpp"

namespace oresight {

FiringsFile::FiringsFile(Path file, AlarmSwitch alarm) : file_(std::move(file)), alarm_(std::move(alarm)) {
    try {
        if (!exists(file_)) return;
        std::istringstream lines(read_file(file_, megabyte));
        for (std::string line; std::getline(lines, line);) {
            const auto count = parse_number<std::uint64_t>(trimmed(line));
            if (!count && !trimmed(line).empty()) {
                log::warning("{}, line {}: not a number, so that valve counts from 0", file_.string(),
                             at_start_.size() + 1);
            }
            at_start_.push_back(count.value_or(0));
        }
    } catch (const std::exception& error) {
        log::warning("the valves' firings count from 0: {}", error.what());
    }
}

std::vector<std::uint64_t> FiringsFile::total_with(std::vector<std::uint64_t> firings) const {
    for (std::size_t nozzle = 0; nozzle < std::min(firings.size(), at_start_.size()); ++nozzle) {
        firings[nozzle] += at_start_[nozzle];
    }
    return firings;
}

void FiringsFile::save(std::vector<std::uint64_t> firings) const try {
    // A bank that is made narrower for a while keeps the counts of its other valves.
    firings.resize(std::max(firings.size(), at_start_.size()));
    create_directories(file_.parent_path());
    write_file(file_, fmt::format("{}\n", fmt::join(total_with(std::move(firings)), "\n")),
               Durability::synced);
    alarm_.clear();
} catch (const std::exception& error) {
    alarm_.raise(
        fmt::format("the count of the valves' firings will not outlast a restart: {}", error.what()));
}

}  // namespace oresight
