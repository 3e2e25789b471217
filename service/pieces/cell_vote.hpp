#pragma once

#include <span>
#include <vector>

#include "kernels/cells.hpp"

namespace oresight {

/// The first place from `from` on that has `value`, or the end.
std::size_t find_byte(std::span<const std::int8_t> bytes, int value, std::size_t from);

/// Sums the evidence within `reach` of each cell, row by row, so that dust is outvoted.
class CellVote {
public:
    CellVote(int columns, int reach);

    /// Takes the next row. Returns the cells of the row `reach` before it whose sum is above 0, which are
    /// valid until the next call.
    std::span<const Run> add(std::span<const std::int8_t> evidence);

private:
    int reach_;
    /// The last rows in a ring, and their sums down each column, with `reach` blank columns at either end.
    std::vector<std::int8_t> rows_;
    int oldest_ = 0;
    std::vector<std::int16_t> column_sums_;
    std::vector<std::int16_t> sums_;
    std::vector<std::int8_t> has_won_;
    std::vector<Run> runs_;
};

}  // namespace oresight
