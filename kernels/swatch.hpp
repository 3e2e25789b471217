#pragma once

#include <algorithm>
#include <cstdlib>

#include "kernels/image.hpp"

namespace oresight {

/// What a cell looks like, from its two middle rows of pixels. docs/inspection.md defines it.
struct alignas(4) Swatch {
    std::uint8_t blue;
    std::uint8_t green;
    std::uint8_t red;
    /// How much neighbouring pixels differ.
    std::uint8_t grain;

    [[nodiscard]] Colour colour() const { return {blue, green, red}; }
    friend bool operator==(Swatch, Swatch) = default;
};

/// Only whole cells have a swatch.
constexpr Size swatch_grid(Size frame, int step) {
    return {frame.width / step, frame.height / step};
}

/// The first of the two rows of pixels that a row of swatches is taken from.
constexpr int swatch_row(int row, int step) {
    return row * step + step / 2 - 1;
}

/// The step is 2 or 4.
inline Swatch swatch_at(const ImageView& frame, int column, int row, int step) {
    const int y = swatch_row(row, step);
    int blue = 0;
    int green = 0;
    int red = 0;
    int grain = 0;
    for (int x = column * step; x < (column + 1) * step; x += 2) {
        const Colour a = frame.colour_at(x, y);
        const Colour b = frame.colour_at(x + 1, y);
        const Colour c = frame.colour_at(x, y + 1);
        const Colour d = frame.colour_at(x + 1, y + 1);
        blue += a.blue + b.blue + c.blue + d.blue;
        green += a.green + b.green + c.green + d.green;
        red += a.red + b.red + c.red + d.red;
        grain += std::abs(a.green - b.green) + std::abs(c.green - d.green) + std::abs(a.green - c.green) +
                 std::abs(b.green - d.green);
    }
    const auto mean = [](int sum, int count) {
        return static_cast<std::uint8_t>(std::min((sum + count / 2) / count, 255));
    };
    return {mean(blue, 2 * step), mean(green, 2 * step), mean(red, 2 * step), mean(grain, step / 2)};
}

}  // namespace oresight
