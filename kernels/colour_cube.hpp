#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace oresight {

struct Colour {
    std::uint8_t blue = 0;
    std::uint8_t green = 0;
    std::uint8_t red = 0;

    /// The three bytes of a BGR pixel, read as a little-endian number.
    [[nodiscard]] constexpr std::uint32_t packed() const {
        return std::uint32_t{blue} | std::uint32_t{green} << 8U | std::uint32_t{red} << 16U;
    }
    static constexpr Colour unpack(std::uint32_t packed) {
        return {static_cast<std::uint8_t>(packed), static_cast<std::uint8_t>(packed >> 8U),
                static_cast<std::uint8_t>(packed >> 16U)};
    }
    [[nodiscard]] constexpr Colour with_red_and_blue_swapped() const { return {red, green, blue}; }
    friend bool operator==(Colour, Colour) = default;
};

/// Where a table keeps a packed colour. Red's low three bits trade places with blue's high three, so that a
/// cache line holds 32 blues, 8 reds and 2 greens, and a mineral's colours share few lines.
constexpr std::uint32_t place_of(std::uint32_t colour) {
    const std::uint32_t traded = (colour ^ colour >> 11U) & 0xe0U;
    return colour ^ traded ^ traded << 11U;
}

/// The words of such a table, with each colour at its `packed()` instead.
inline std::vector<std::uint32_t> in_plain_order(std::span<const std::uint32_t> table) {
    const std::size_t bits = table.size() * 32 >> 24U;
    std::vector<std::uint32_t> plain(table.size());
    for (std::uint32_t colour = 0; colour < 1U << 24U; colour += 32) {
        for (std::size_t word = 0; word < bits; ++word) {
            plain[colour / 32 * bits + word] = table[place_of(colour) / 32 * bits + word];
        }
    }
    return plain;
}

/// A set of colours: one bit for each, at its `place_of`, and the box that holds them all.
class ColourCube {
public:
    static constexpr std::uint32_t all_colours = 1U << 24U;

    void insert(Colour colour) {
        words_[place_of(colour.packed()) / 32] |= 1U << (colour.packed() % 32);
        low_ = {std::min(low_.blue, colour.blue), std::min(low_.green, colour.green),
                std::min(low_.red, colour.red)};
        high_ = {std::max(high_.blue, colour.blue), std::max(high_.green, colour.green),
                 std::max(high_.red, colour.red)};
    }
    [[nodiscard]] bool contains(Colour colour) const {
        return (blues_around(colour) >> (colour.blue % 32) & 1U) != 0;
    }
    /// A bit for each of the 32 colours that differ from it only in blue's low five bits.
    [[nodiscard]] std::uint32_t blues_around(Colour colour) const {
        return words_[place_of(colour.packed()) / 32];
    }
    [[nodiscard]] std::size_t count() const {
        std::size_t total = 0;
        for (const std::uint32_t word : words_) total += static_cast<std::size_t>(std::popcount(word));
        return total;
    }
    template <typename Visitor>
    void for_each(Visitor visit) const {
        for (std::uint32_t index = 0; index < words_.size(); ++index) {
            for (std::uint32_t rest = blues_around(Colour::unpack(index * 32)); rest != 0; rest &= rest - 1) {
                visit(Colour::unpack(index * 32 + static_cast<std::uint32_t>(std::countr_zero(rest))));
            }
        }
    }

    [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }
    /// Corners of the bounding box, inclusive. In an empty cube `low` lies above `high`.
    [[nodiscard]] Colour low() const { return low_; }
    [[nodiscard]] Colour high() const { return high_; }

private:
    std::vector<std::uint32_t> words_ = std::vector<std::uint32_t>(all_colours / 32);
    Colour low_{255, 255, 255};
    Colour high_;
};

}  // namespace oresight
