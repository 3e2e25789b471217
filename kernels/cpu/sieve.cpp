#include "kernels/cpu/sieve.hpp"

#include <functional>
#include <tuple>

namespace oresight::cpu {
namespace {

/// A colour's top four bits in each channel.
using Levels = std::array<std::uint8_t, 3>;

/// For each channel, a bit for each level that it spans.
struct Box {
    std::array<unsigned, 3> spans{};

    void add(const Box& other) { std::ranges::transform(spans, other.spans, spans.begin(), std::bit_or()); }
    [[nodiscard]] int volume() const {
        return std::popcount(spans[0]) * std::popcount(spans[1]) * std::popcount(spans[2]);
    }
};

Box box_of(std::span<const Levels> colours) {
    Box box;
    for (const Levels colour : colours) box.add({{1U << colour[0], 1U << colour[1], 1U << colour[2]}});
    return box;
}

/// Each once. Half a word of the cube holds the 16 blues of one level.
std::vector<Levels> levels_in(const ColourCube& cube) {
    constexpr std::size_t words_a_row = 256 / 32;
    std::array<std::array<std::uint32_t, words_a_row>, 256> rows{};
    for (std::size_t red = cube.low().red; red <= cube.high().red; ++red) {
        for (std::size_t green = cube.low().green; green <= cube.high().green; ++green) {
            auto& row = rows[red / 16 * 16 + green / 16];
            for (std::size_t word = 0; word < words_a_row; ++word) {
                row[word] |= cube.blues_around(
                    Colour::unpack(static_cast<std::uint32_t>(red << 16U | green << 8U | word * 32)));
            }
        }
    }
    std::vector<Levels> levels;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::uint8_t blue = 0; blue < 16; ++blue) {
            if ((rows[row][blue / 2] >> (blue % 2 * 16) & 0xffffU) == 0) continue;
            levels.push_back(
                {blue, static_cast<std::uint8_t>(row % 16), static_cast<std::uint8_t>(row / 16)});
        }
    }
    return levels;
}

/// Some of the colours, with the best way to part them in two.
struct Group {
    explicit Group(std::span<Levels> own) : colours(own) {
        for (std::size_t tried = 0; tried < 3; ++tried) {
            std::array<Box, 16> slices{};
            for (const Levels& colour : colours) slices[colour[tried]].add(box_of({&colour, 1}));
            const auto volume_of = [&](int first, int end) {
                Box box;
                std::for_each(slices.begin() + first, slices.begin() + end,
                              [&](const Box& slice) { box.add(slice); });
                return box.volume();
            };
            for (int at = 1; at < 16; ++at) {
                const int saved = volume_of(0, 16) - volume_of(0, at) - volume_of(at, 16);
                if (saved > saving) std::tie(saving, channel, level) = std::tuple(saved, tried, at);
            }
        }
    }

    std::span<Levels> colours;
    int saving = 0;
    std::size_t channel = 0;
    int level = 0;
};

}  // namespace

Sieve::Sieve(const ColourCube& cube) {
    std::vector<Levels> colours = levels_in(cube);
    std::vector<Group> groups{Group(colours)};
    while (groups.size() < 8) {
        Group& best = *std::ranges::max_element(groups, {}, &Group::saving);
        if (best.saving == 0) break;
        const std::span<Levels> upper = std::ranges::partition(
            best.colours, [&](Levels colour) { return colour[best.channel] < best.level; });
        best = Group(best.colours.first(best.colours.size() - upper.size()));
        groups.emplace_back(upper);
    }

    int volume = 0;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        volume += box_of(groups[index].colours).volume();
        for (const Levels colour : groups[index].colours) {
            for (std::size_t channel = 0; channel < 3; ++channel) {
                boxes_at[channel][colour[channel]] |= static_cast<std::uint8_t>(1U << index);
            }
        }
    }
    is_worthwhile = 2 * volume <= box_of(colours).volume();
}

}  // namespace oresight::cpu
