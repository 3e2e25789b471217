#include "service/pieces/endless_band.hpp"

#include <algorithm>

namespace oresight {

bool EndlessBand::note(std::span<const Run> solid) {
    // A passing piece may look like the taught background, so a gap does not start the count over.
    constexpr int cost_of_a_gap = 4;
    for (const Run run : solid) {
        for (std::int16_t& rows : std::span(rows_).subspan(run.first, run.end - run.first)) {
            rows += 1 + cost_of_a_gap;
        }
    }
    const auto most = static_cast<std::int16_t>(enough_ + enough_ / 4);
    int endless = 0;
    for (std::int16_t& rows : rows_) {
        rows = std::clamp<std::int16_t>(static_cast<std::int16_t>(rows - cost_of_a_gap), 0, most);
        endless += rows > enough_ ? 1 : 0;
    }
    return endless > std::ssize(rows_) / 10;
}

}  // namespace oresight
