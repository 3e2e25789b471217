#include "tests/support/reference.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

namespace oresight::test {
namespace {

class Grid {
public:
    template <typename Rule>
    Grid(Size size, Rule is_set) : size_{std::max(size.width, 0), std::max(size.height, 0)} {
        for (int y = 0; y < size_.height; ++y) {
            for (int x = 0; x < size_.width; ++x) cells_.push_back(is_set(x, y));
        }
    }

    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] bool at(int x, int y) const { return cells_.begin()[y * size_.width + x]; }
    [[nodiscard]] std::uint32_t count() const {
        return static_cast<std::uint32_t>(std::ranges::count(cells_, true));
    }

    [[nodiscard]] Grid eroded() const {
        return {{size_.width - 1, size_.height - 1}, [this](int x, int y) {
                    return at(x, y) && at(x + 1, y) && at(x, y + 1) && at(x + 1, y + 1);
                }};
    }
    [[nodiscard]] Grid dilated() const {
        return {{size_.width - 1, size_.height - 1}, [this](int x, int y) {
                    return at(x, y) || at(x + 1, y) || at(x, y + 1) || at(x + 1, y + 1);
                }};
    }

private:
    Size size_;
    std::vector<bool> cells_;
};

bool is_kept(const Inspection& inspection, int x, int y) {
    const auto& mask = inspection.model->mask(inspection.side);
    if (!mask) return true;
    const int step = inspection.model->sampling.step;
    if (mask->size() == inspection.frame.size) return mask->keeps(x, y);
    if (mask->size() == grid_size(inspection.frame.size, step)) return mask->keeps(x / step, y / step);
    return mask->keeps(x, 0);
}

std::uint32_t span_of(const Grid& solid) {
    int span = 0;
    for (int x = 0; x < solid.size().width; ++x) {
        int first = -1;
        for (int y = 0; y < solid.size().height; ++y) {
            if (!solid.at(x, y)) continue;
            if (first < 0) first = y;
            span = std::max(span, y - first);
        }
    }
    return static_cast<std::uint32_t>(span);
}

/// What the inspection makes of each pixel and each cell.
struct Layers {
    /// Each pixel's class where it counts, row by row.
    std::vector<std::optional<int>> counted;
    Grid solid;
};

Layers layers_of(const Inspection& inspection) {
    const Model& model = *inspection.model;
    std::vector<std::uint8_t> smooth;
    const ImageView frame =
        model.prefilter ? reference_smoothed(*model.prefilter, inspection.frame, smooth) : inspection.frame;
    const Grid hits(frame.size, [&](int x, int y) {
        return model.cube.contains(frame.colour_at(x, y)) && (!model.mask_sums || is_kept(inspection, x, y));
    });
    const Grid interior = hits.eroded().dilated();
    std::vector<std::optional<int>> counted(frame.size.pixels());
    for (int y = 1; y < frame.size.height - 1; ++y) {
        for (int x = 1; x < frame.size.width - 1; ++x) {
            if (!interior.at(x - 1, y - 1)) continue;
            counted.begin()[y * frame.size.width + x] =
                model.classes ? model.classes->class_of(frame.colour_at(x, y)).value() : 0;
        }
    }

    const Sampling& sampling = model.sampling;
    const Grid cells(grid_size(frame.size, sampling.step), [&](int column, int row) {
        const int x = column * sampling.step;
        const int y = row * sampling.step;
        const Colour colour = frame.colour_at(x, y);
        const int value = sampling.channel == Channel::blue    ? colour.blue
                          : sampling.channel == Channel::green ? colour.green
                                                               : colour.red;
        const bool is_past =
            sampling.polarity == Polarity::above ? value > sampling.threshold : value < sampling.threshold;
        return is_past && is_kept(inspection, x, y);
    });
    return {std::move(counted), cells.eroded()};
}

using Cell = std::pair<int, int>;

/// The solid cells that can be reached from `start` by steps up, down, left and right.
std::vector<Cell> flood(const Grid& solid, Cell start, std::vector<bool>& seen) {
    std::vector<Cell> cells;
    const auto [width, height] = solid.size();
    const auto reach = [&, width = width, height = height](int x, int y) {
        if (x < 0 || y < 0 || x >= width || y >= height || !solid.at(x, y) || seen.begin()[y * width + x]) {
            return;
        }
        seen.begin()[y * width + x] = true;
        cells.emplace_back(x, y);
    };
    reach(start.first, start.second);
    for (std::size_t next = 0; next < cells.size();) {
        const auto [x, y] = cells[next++];
        reach(x + 1, y), reach(x - 1, y), reach(x, y + 1), reach(x, y - 1);
    }
    return cells;
}

Piece shape_of(const std::vector<Cell>& cells, Size grid, int step) {
    const auto [left, right] = std::ranges::minmax(cells | std::views::keys);
    const auto [top, bottom] = std::ranges::minmax(cells | std::views::values);
    std::int64_t columns = 0;
    std::int64_t rows = 0;
    for (const auto& [x, y] : cells) columns += x, rows += y;
    const auto centre = [&](std::int64_t sum) {
        return static_cast<int>(step * (2 * sum + std::ssize(cells)) / (2 * std::ssize(cells)));
    };
    return {.x = centre(columns),
            .y = centre(rows),
            .left = left * step,
            .top = top * step,
            .width = (right + 1 - left) * step,
            .height = (bottom + 1 - top) * step,
            .area = static_cast<std::uint32_t>(cells.size()),
            .is_cut = left == 0 || top == 0 || right == grid.width - 1 || bottom == grid.height - 1};
}

}  // namespace

ImageView reference_smoothed(const Filter& prefilter, const ImageView& frame,
                             std::vector<std::uint8_t>& storage) {
    std::vector<std::uint8_t> colours;
    for (int y = 0; y < frame.size.height; ++y) {
        for (int x = 0; x < frame.size.width; ++x) {
            const Colour colour = frame.colour_at(x, y);
            colours.insert(colours.end(), {colour.blue, colour.green, colour.red});
        }
    }
    const std::ptrdiff_t stride = std::ptrdiff_t{frame.size.width} * bytes_per_pixel;
    storage = reference(prefilter, {colours.data(), static_cast<std::size_t>(stride), frame.size});
    return {storage.data(), stride, frame.size};
}

Measurement reference(const Inspection& inspection) {
    const auto [counted, solid] = layers_of(inspection);
    const auto sum =
        static_cast<std::uint32_t>(std::ssize(counted) - std::ranges::count(counted, std::optional<int>()));
    if (inspection.side == Side::back) return {.sum = sum};
    return {.sum = sum, .area = solid.count(), .span = span_of(solid)};
}

Cells reference_cells(const Inspection& inspection) {
    const auto [counted, solid] = layers_of(inspection);
    const auto [width, height] = inspection.frame.size;
    const CellGrid grid = inspection.grid().value();
    Cells cells;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const auto colour_class = counted.begin()[y * width + (grid.is_mirrored ? width - 1 - x : x)];
            if (colour_class) {
                cells.counts.add(
                    {static_cast<std::uint16_t>(x / grid.side), static_cast<std::uint8_t>(*colour_class), 1});
            }
        }
        if ((y + 1) % grid.side == 0 || y + 1 == height) cells.counts.end_row();
    }
    if (inspection.side == Side::back) return cells;
    for (int y = 0; y < divide_up(height, inspection.model->sampling.step); ++y) {
        for (std::uint16_t x = 0; y < solid.size().height && x < solid.size().width; ++x) {
            const std::uint16_t first = x;
            while (x < solid.size().width && solid.at(x, y)) ++x;
            if (x > first) cells.solid.add({first, x});
        }
        cells.solid.end_row();
    }
    return cells;
}

std::vector<Piece> reference_pieces(const Inspection& front, const std::optional<Inspection>& back,
                                    PieceRules rules) {
    const Layers seen = layers_of(front);
    const auto behind = back ? layers_of(*back).counted : decltype(seen.counted)(seen.counted.size());
    const int width = front.frame.size.width;
    const int step = front.model->sampling.step;
    const auto add_pixel = [&](Piece& piece, int x, int y) {
        if (const auto kind = seen.counted.begin()[y * width + x]) {
            ++piece.sum_front, ++piece.classes.begin()[*kind];
        }
        x -= rules.back_right;
        y -= rules.back_down;
        if (x < 0 || y < 0 || x >= width || y >= front.frame.size.height) return;
        if (front.model->mirrors_back) x = width - 1 - x;
        if (const auto kind = behind.begin()[y * width + x]) ++piece.sum_back, ++piece.classes.begin()[*kind];
    };

    std::vector<Piece> pieces;
    const Size grid = seen.solid.size();
    std::vector<bool> is_taken(grid.pixels());
    for (int start = 0; start < grid.width * grid.height; ++start) {
        const std::vector<Cell> cells = flood(seen.solid, {start % grid.width, start / grid.width}, is_taken);
        if (cells.size() <= rules.area_above) continue;
        Piece& piece = pieces.emplace_back(shape_of(cells, grid, step));
        for (const auto& [x, y] : cells) {
            for (int pixel = 0; pixel < step * step; ++pixel) {
                add_pixel(piece, x * step + pixel % step, y * step + pixel / step);
            }
        }
    }
    std::ranges::sort(pieces, {}, [](const Piece& piece) {
        return std::tuple(piece.top + piece.height, piece.left, piece.top);
    });
    return pieces;
}

}  // namespace oresight::test
