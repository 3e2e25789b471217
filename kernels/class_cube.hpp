#pragma once

#include <optional>

#include "kernels/colour_cube.hpp"

namespace oresight {

inline constexpr int most_classes = 15;

/// The class of each listed colour. It is laid out like `ColourCube`, with as few bits for a colour as hold
/// its class plus one, so that a single lookup tells both whether a pixel is a hit and of what.
class ClassCube {
public:
    explicit ClassCube(int classes)
        : classes_(classes), words_(std::size_t{ColourCube::all_colours} / 32 * bits()) {}

    /// Only once for each colour.
    void insert(Colour colour, int colour_class) {
        const std::uint32_t place = place_of(colour.packed()) * bits();
        words_[place / 32] |= static_cast<std::uint32_t>(colour_class + 1) << (place % 32);
    }

    [[nodiscard]] std::optional<int> class_of(Colour colour) const {
        const std::uint32_t place = place_of(colour.packed()) * bits();
        const std::uint32_t entry = words_[place / 32] >> (place % 32) & ((1U << bits()) - 1);
        return entry == 0 ? std::nullopt : std::optional(static_cast<int>(entry) - 1);
    }

    [[nodiscard]] int classes() const { return classes_; }
    /// 1, 2 or 4.
    [[nodiscard]] unsigned bits() const {
        return std::bit_ceil(std::bit_width(static_cast<unsigned>(classes_)) + 0U);
    }
    [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }

private:
    int classes_;
    std::vector<std::uint32_t> words_;
};

}  // namespace oresight
