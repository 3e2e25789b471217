#include "kernels/cells.hpp"

#include <bit>
#include <map>
#include <tuple>
#include <utility>

namespace oresight {
namespace {

std::map<std::tuple<int, int, int>, int> whole_counts(const Rows<CellCount>& counts) {
    std::map<std::tuple<int, int, int>, int> whole;
    for (int row = 0; row < counts.size(); ++row) {
        for (const CellCount part : counts[row]) whole[{row, part.column, part.colour_class}] += part.pixels;
    }
    return whole;
}

}  // namespace

// A row's last cell is never solid, so every run ends within it.
void Cells::add_solid_row(std::span<const std::uint64_t> bits, int step) {
    const int shift = std::countr_zero(static_cast<unsigned>(step));
    std::uint64_t before = 0;
    std::uint16_t first = 0;
    int x = 0;
    for (const std::uint64_t word : bits) {
        for (auto edges = word ^ (word << step | before >> (64 - step)); edges != 0; edges &= edges - 1) {
            const int bit = std::countr_zero(edges);
            const auto column = static_cast<std::uint16_t>((x + bit) >> shift);
            if ((word >> bit & 1U) == 0) solid.add({first, column});
            first = column;
        }
        before = word;
        x += 64;
    }
    solid.end_row();
}

bool operator==(const Cells& one, const Cells& other) {
    return one.solid == other.solid && one.swatches == other.swatches &&
           one.counts.size() == other.counts.size() && whole_counts(one.counts) == whole_counts(other.counts);
}

}  // namespace oresight
