#pragma once

#include <algorithm>
#include <functional>
#include <tuple>

#include "kernels/cells.hpp"
#include "service/domain/piece.hpp"

namespace oresight {

/// A stream's piece is closed at this many rows of pixels.
inline constexpr int longest_piece = 8192;

/// A run with its row. A stream never ends, so rows need 64 bits.
struct RowRun {
    std::int64_t row = 0;
    Run run;
};

/// Where some cells lie, in cells.
struct Extent {
    int left = 0;
    int right = 0;
    std::int64_t top = 0;
    std::int64_t last_row = 0;
    std::int64_t area = 0;
    std::int64_t doubled_column_sum = 0;  ///< of the cells' centres
    std::int64_t row_sum = 0;             ///< from `top`, so that it cannot overflow
    bool is_cut_above = false;
    bool is_cut_below = false;

    /// With no cells yet.
    static Extent from(RowRun first) { return {first.run.first, first.run.end, first.row, first.row}; }

    [[nodiscard]] int width() const { return right - left; }
    [[nodiscard]] int height() const { return static_cast<int>(last_row + 1 - top); }
    /// Results list their pieces by this.
    [[nodiscard]] auto order() const { return std::tuple(last_row, left, top); }

    /// Rows come from the top down.
    void add(RowRun next) {
        const std::int64_t cells = next.run.end - next.run.first;
        left = std::min<int>(left, next.run.first);
        right = std::max<int>(right, next.run.end);
        last_row = next.row;
        area += cells;
        doubled_column_sum += cells * (next.run.first + next.run.end);
        row_sum += cells * (next.row - top);
    }

    void absorb(const Extent& other) {
        const std::int64_t new_top = std::min(top, other.top);
        row_sum += (top - new_top) * area + other.row_sum + (other.top - new_top) * other.area;
        top = new_top;
        left = std::min(left, other.left);
        right = std::max(right, other.right);
        area += other.area;
        doubled_column_sum += other.doubled_column_sum;
        is_cut_above |= other.is_cut_above;
        is_cut_below |= other.is_cut_below;
    }

    /// Its place and size on a grid of so many columns, with its rows counted from the row of cells `origin`.
    [[nodiscard]] Piece as_piece(int step, int columns, std::int64_t origin) const {
        const int top_pixel = static_cast<int>(top - origin) * step;
        return {.x = static_cast<int>(step * doubled_column_sum / (2 * area)),
                .y = top_pixel + static_cast<int>(step * (2 * row_sum + area) / (2 * area)),
                .left = left * step,
                .top = top_pixel,
                .width = width() * step,
                .height = height() * step,
                .area = static_cast<std::uint32_t>(area),
                .is_cut = is_cut_above || is_cut_below || left == 0 || right == columns};
    }
};

/// Some things that have an extent, in the order in which results list them.
template <typename Item, typename ExtentOf>
std::vector<Item*> in_order(std::vector<Item>& items, ExtentOf extent_of) {
    std::vector<Item*> order;
    order.reserve(items.size());
    for (Item& item : items) order.push_back(&item);
    std::ranges::stable_sort(order, {},
                             [&](const Item* item) { return std::invoke(extent_of, *item).order(); });
    return order;
}

}  // namespace oresight
