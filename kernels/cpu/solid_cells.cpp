#include "kernels/cpu/solid_cells.hpp"

#include <algorithm>
#include <bit>

namespace oresight::cpu {

void SolidCells::reset(Size frame, int step) {
    const auto rows = static_cast<std::size_t>(divide_up(frame.height, step));
    words_per_row_ = static_cast<std::size_t>(divide_up(frame.width, 64));
    words_.resize(rows * words_per_row_);
    occupied_.assign(rows, 0);
    first_row_.resize(static_cast<std::size_t>(frame.width));
}

template <typename Visitor>
void SolidCells::visit_unseen_columns(int grid_row, Visitor visit) {
    if (occupied_[static_cast<std::size_t>(grid_row)] == 0) return;
    const auto solid = row(grid_row);
    for (std::size_t word = 0; word < solid.size(); ++word) {
        for (std::uint64_t unseen = solid[word] & ~seen_[word]; unseen != 0; unseen &= unseen - 1) {
            visit(word * 64 + static_cast<std::size_t>(std::countr_zero(unseen)));
            seen_[word] |= solid[word];
        }
    }
}

std::uint32_t SolidCells::span() {
    const int rows = static_cast<int>(occupied_.size());
    seen_.assign(words_per_row_, 0);
    for (int y = 0; y < rows; ++y) {
        visit_unseen_columns(y, [&](std::size_t x) { first_row_[x] = y; });
    }
    int longest = 0;
    seen_.assign(words_per_row_, 0);
    for (int y = rows - 1; y > longest; --y) {
        visit_unseen_columns(y, [&](std::size_t x) { longest = std::max(longest, y - first_row_[x]); });
    }
    return static_cast<std::uint32_t>(longest);
}

void SolidCells::list_in(Cells& cells, int step) {
    for (int y = 0; y < std::ssize(occupied_); ++y) {
        cells.add_solid_row(row(y).first(occupied_.begin()[y] != 0 ? words_per_row_ : 0), step);
    }
}

}  // namespace oresight::cpu
