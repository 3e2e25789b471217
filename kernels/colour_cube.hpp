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

/// A set of colours: one bit for each, at `Colour::packed()`, and the box that holds them all.
class ColourCube {
public:
    static constexpr std::uint32_t all_colours = 1U << 24U;

    void insert(Colour colour) {
        words_[colour.packed() / 32] |= 1U << (colour.packed() % 32);
        low_ = {std::min(low_.blue, colour.blue), std::min(low_.green, colour.green),
                std::min(low_.red, colour.red)};
        high_ = {std::max(high_.blue, colour.blue), std::max(high_.green, colour.green),
                 std::max(high_.red, colour.red)};
    }
    [[nodiscard]] bool contains(Colour colour) const {
        return (words_[colour.packed() / 32] >> (colour.packed() % 32) & 1U) != 0;
    }
    [[nodiscard]] std::size_t count() const {
        std::size_t total = 0;
        for (const std::uint32_t word : words_) total += static_cast<std::size_t>(std::popcount(word));
        return total;
    }
    template <typename Visitor>
    void for_each(Visitor visit) const {
        for (std::uint32_t index = 0; index < words_.size(); ++index) {
            for (std::uint32_t rest = words_[index]; rest != 0; rest &= rest - 1) {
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
