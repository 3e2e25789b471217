#pragma once

#include "kernels/cells.hpp"
#include "service/pieces/extent.hpp"

namespace oresight {

/// Finds columns of a stream that stay solid for longer than any piece, as under a lamp that has dimmed. No
/// piece can be found there.
class EndlessBand {
public:
    EndlessBand(int columns, int step)
        : enough_(static_cast<std::int16_t>(longest_piece / step)),
          rows_(static_cast<std::size_t>(columns)) {}

    /// Takes the next row of cells, and returns whether such columns are over a tenth of all.
    bool note(std::span<const Run> solid);

private:
    std::int16_t enough_;
    std::vector<std::int16_t> rows_;
};

}  // namespace oresight
