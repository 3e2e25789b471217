#include "service/health/outline.hpp"

#include <bit>
#include <cmath>

namespace oresight::health {
namespace {

constexpr int probes_a_side = std::tuple_size_v<Outline>;

/// The middle of one of `probes_a_side` equal parts.
int place_of(int probe, int length) {
    return (2 * probe + 1) * length / (2 * probes_a_side);
}

}  // namespace

Outline outline_of(const PresenceView& view) {
    const auto [width, height] = view.frame().size;
    Outline outline{};
    for (int row = 0; row < probes_a_side; ++row) {
        const int y = place_of(row, height) / 2 * 2;  // the kernels have just read the even rows
        // Reading first and testing afterwards lets the reads overlap.
        std::array<std::uint8_t, probes_a_side> levels{};
        for (int column = 0; column < probes_a_side; ++column) {
            levels.begin()[column] = view.level(place_of(column, width), y);
        }
        for (int column = 0; column < probes_a_side; ++column) {
            if (view.sampling().sets_cell(levels.begin()[column]) &&
                view.is_solid(place_of(column, width), y)) {
                outline.begin()[row] |= 1U << column;
            }
        }
    }
    return outline;
}

Traits traits_of(const Outline& outline) {
    int count = 0;
    struct {
        int sum = 0, squares = 0;
    } columns, rows;
    for (int y = 0; y < probes_a_side; ++y) {
        for (std::uint32_t left = outline.begin()[y]; left != 0; left &= left - 1, ++count) {
            const int x = std::countr_zero(left);
            columns = {columns.sum + x, columns.squares + x * x};
            rows = {rows.sum + y, rows.squares + y * y};
        }
    }
    if (count == 0) return {0.0};
    const double area = count;
    const auto extent = [&](const auto& axis) {
        return std::sqrt(std::max(axis.squares / area - std::pow(axis.sum / area, 2), 0.0));
    };
    return {std::sqrt(area), columns.sum / area, rows.sum / area, extent(columns), extent(rows)};
}

}  // namespace oresight::health
