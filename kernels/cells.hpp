#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/swatch.hpp"

namespace oresight {

/// Lists of any length, one for each row of a grid, in one block of memory.
template <typename Item>
class Rows {
public:
    Rows() = default;
    /// `ends` says where each row ends in `items`.
    Rows(std::vector<Item> items, std::vector<std::uint32_t> ends)
        : items_(std::move(items)), ends_(std::move(ends)) {}

    /// All rows have one length.
    Rows(std::vector<Item> items, Size grid) : items_(std::move(items)) {
        for (int row = 1; row <= grid.height; ++row) {
            ends_.push_back(static_cast<std::uint32_t>(row * grid.width));
        }
    }

    [[nodiscard]] int size() const { return static_cast<int>(ends_.size()); }
    [[nodiscard]] std::span<const Item> items() const { return items_; }

    /// Empty for a row outside the grid.
    [[nodiscard]] std::span<const Item> operator[](int row) const {
        if (row < 0 || row >= size()) return {};
        return items().subspan(start_of(row), start_of(row + 1) - start_of(row));
    }

    void add(Item item) { items_.push_back(item); }
    void add_all(std::span<const Item> items) { items_.insert(items_.end(), items.begin(), items.end()); }
    void end_row() { ends_.push_back(static_cast<std::uint32_t>(items_.size())); }

    /// Copies the rows from `first` up to, but not including, `end`.
    void append(const Rows& other, int first, int end) {
        const std::uint32_t shift = start_of(size()) - other.start_of(first);
        items_.insert(items_.end(), other.items_.begin() + other.start_of(first),
                      other.items_.begin() + other.start_of(end));
        for (int row = first; row < end; ++row) ends_.push_back(other.start_of(row + 1) + shift);
    }

    void clear() {
        items_.clear();
        ends_.clear();
    }

    void drop_first(int rows) {
        const std::uint32_t dropped = start_of(rows);
        items_.erase(items_.begin(), items_.begin() + dropped);
        ends_.erase(ends_.begin(), ends_.begin() + rows);
        for (std::uint32_t& end : ends_) end -= dropped;
    }

    friend bool operator==(const Rows&, const Rows&) = default;

private:
    [[nodiscard]] std::uint32_t start_of(int row) const { return row == 0 ? 0 : ends_.begin()[row - 1]; }

    std::vector<Item> items_;
    std::vector<std::uint32_t> ends_;
};

/// Solid cells side by side, from column `first` up to, but not including, `end`.
struct Run {
    std::uint16_t first = 0;
    std::uint16_t end = 0;

    friend bool operator==(Run, Run) = default;
};

/// Counted pixels of one class in one cell.
struct CellCount {
    std::uint16_t column;
    std::uint8_t colour_class;
    std::uint8_t pixels;

    friend auto operator<=>(CellCount, CellCount) = default;
};

/// The squares by which counted pixels are listed.
struct CellGrid {
    int side = 1;  ///< a power of two, and at most the step
    /// Columns then count from the frame's right edge.
    bool is_mirrored = false;

    /// By how many pixels the leftmost cell is narrower than the others.
    [[nodiscard]] int offset(int frame_width) const { return is_mirrored ? -frame_width & (side - 1) : 0; }
};

/// Where in a frame its area and its sum lie. Both lists have a row for each row of their grid, and leave out
/// what is blank, so their size follows the content and not the frame.
struct Cells {
    /// Left to right. A back frame has none.
    Rows<Run> solid;
    /// In any order within a row, and a cell's count may come in parts.
    Rows<CellCount> counts;
    /// In place of both, where the model takes them.
    Rows<Swatch> swatches;

    /// Adds a row to `solid`, from a bit row that has each cell's bit at its first pixel.
    void add_solid_row(std::span<const std::uint64_t> bits, int step);

    /// Whatever the order and the parts of their counts.
    friend bool operator==(const Cells& one, const Cells& other);
};

}  // namespace oresight
