#pragma once

#include <algorithm>

#include "kernels/cells.hpp"
#include "service/taught/light.hpp"

namespace oresight {

/// Finds columns of a stream that stay solid, as under a lamp that has dimmed. No piece can be found there.
class EndlessBand {
public:
    EndlessBand(int columns, int step)
        : enough_(rows_beyond_any_piece(columns * step) / step / rows_a_look),
          looks_(static_cast<std::size_t>(columns)) {}

    /// Takes the next row of cells, and returns whether such columns are over a tenth of all.
    bool note(std::span<const Run> solid) {
        // A passing piece may look like the taught background, so a gap does not start the count over.
        constexpr int cost_of_a_gap = 4;
        if (rows_++ % rows_a_look != 0) return is_wide_;
        for (const Run run : solid) {
            for (int& looks : std::span(looks_).subspan(run.first, run.end - run.first))
                looks += 1 + cost_of_a_gap;
        }
        for (int& looks : looks_) looks = std::clamp(looks - cost_of_a_gap, 0, 2 * enough_);
        const auto endless = std::ranges::count_if(looks_, [this](int looks) { return looks >= enough_; });
        is_wide_ = 10 * endless > std::ssize(looks_);
        return is_wide_;
    }

private:
    static constexpr int rows_a_look = 8;

    int enough_;
    std::vector<int> looks_;
    std::int64_t rows_ = 0;
    bool is_wide_ = false;
};

}  // namespace oresight
