#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cells.hpp"

#include "kernels/image.hpp"

namespace oresight::cpu {

/// The eroded presence grid as bit rows. A cell's bit stays at its pixel's column, so nothing is repacked.
/// Threads may fill different rows at once.
class SolidCells {
public:
    void reset(Size frame, int step);

    [[nodiscard]] std::span<std::uint64_t> row(int grid_row) {
        return std::span(words_).subspan(static_cast<std::size_t>(grid_row) * words_per_row_, words_per_row_);
    }
    /// Only marked rows are read; the others may hold an earlier frame's bits.
    void mark_occupied(int grid_row) { occupied_[static_cast<std::size_t>(grid_row)] = 1; }

    /// The largest distance between a column's first and last solid cell.
    [[nodiscard]] std::uint32_t span();

    void list_in(Cells& cells, int step);

private:
    template <typename Visitor>
    void visit_unseen_columns(int grid_row, Visitor visit);

    std::size_t words_per_row_ = 0;
    std::vector<std::uint64_t> words_;
    std::vector<std::uint8_t> occupied_;
    std::vector<std::uint64_t> seen_;
    std::vector<int> first_row_;
};

}  // namespace oresight::cpu
