#include "service/simulation/synthetic_camera.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace oresight {
namespace {

constexpr std::size_t noise_offsets = 4096;
constexpr unsigned glow_levels = 16;
constexpr unsigned glow_jitter = 4;
constexpr unsigned glow_shades = glow_levels * glow_jitter * glow_jitter * glow_jitter;

Colour glow(std::uint_fast32_t shade) {
    const auto level = shade % glow_levels;
    auto jitter = [rest = shade / glow_levels]() mutable {
        return std::exchange(rest, rest / glow_jitter) % glow_jitter;
    };
    return {static_cast<std::uint8_t>(176 + 4 * level + jitter()),
            static_cast<std::uint8_t>(128 + 3 * level + jitter()),
            static_cast<std::uint8_t>(88 + 2 * level + jitter())};
}

void put(Colour colour, std::span<std::uint8_t> row, std::size_t x) {
    std::ranges::copy(std::array{colour.blue, colour.green, colour.red}, &row[x * bytes_per_pixel]);
}

/// Positions are fractions of the frame's width and height.
class Stone {
public:
    Stone(std::minstd_rand& random, bool is_ore)
        : x_(between(random, 0.35, 0.65)),
          y_(between(random, 0.35, 0.65)),
          width_(between(random, 0.08, 0.18)),
          height_(between(random, 0.12, 0.25)),
          phase_(between(random, 0, 6)),
          vein_level_(is_ore ? between(random, 0.7, 1.3) : 3) {}

    void draw_row(double y, std::span<std::uint8_t> row, std::minstd_rand& random) const {
        const double down = (y - y_) / height_;
        if (std::abs(down) >= 1) return;
        const std::size_t pixels = row.size() / bytes_per_pixel;
        const auto width = static_cast<double>(pixels);
        const double reach = width_ * std::sqrt(1 - down * down);
        const double left = x_ - reach * (1 + 0.15 * std::sin(5 * down + phase_));
        const double right = x_ + reach * (1 + 0.15 * std::sin(7 * down - phase_));
        const double bend = 2 * std::sin(6 * down + phase_);
        const double band = std::sin(9 * down - phase_);
        for (auto x = static_cast<std::size_t>(left * width); x < static_cast<std::size_t>(right * width);
             ++x) {
            const double texture = std::sin(8 * (static_cast<double>(x) / width - x_) / width_ + bend) + band;
            const auto shade = [&](double level) {
                return static_cast<std::uint8_t>(level * (1 + texture / 8) + row[x * bytes_per_pixel]);
            };
            put(texture > vein_level_ ? glow(random()) : Colour{shade(70), shade(42), shade(55)}, row, x);
        }
    }

private:
    static double between(std::minstd_rand& random, double least, double most) {
        return least + (most - least) * static_cast<double>(random() % 1000) / 1000;
    }

    double x_, y_, width_, height_, phase_, vein_level_;
};

}  // namespace

SyntheticCamera::SyntheticCamera(Size size, std::uint32_t seed)
    : size_(size),
      seed_(seed),
      noise_(static_cast<std::size_t>(size.width) * bytes_per_pixel + noise_offsets) {
    std::minstd_rand random(seed);
    std::ranges::generate(noise_, [&] { return 2 + random() % 9; });
}

void SyntheticCamera::draw(std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) const {
    std::seed_seq seeds{std::uint64_t{seed_}, trigger};
    std::minstd_rand random(seeds);
    const Stone stone(random, trigger % 2 == 1);
    random.discard(static_cast<unsigned>(side));

    const auto width = static_cast<std::size_t>(size_.width);
    for (int y = 0; y < size_.height; ++y) {
        const auto row =
            pixels.subspan(static_cast<std::size_t>(y) * width * bytes_per_pixel, width * bytes_per_pixel);
        std::ranges::copy(std::span(noise_).subspan(random() % noise_offsets, row.size()), row.begin());
        const double place = static_cast<double>(y) / size_.height;
        if (trigger % 4 != 0) stone.draw_row(place, row, random);
        if (random() % 8 == 0) put(glow(random()), row, random() % width);
    }
}

Colour SyntheticCamera::glowing_colour() {
    return glow(glow_shades / 2);
}

Colour SyntheticCamera::glowing_colour(std::uint_fast32_t shade) {
    return glow(shade);
}

ColourCube SyntheticCamera::glowing_colours() {
    ColourCube cube;
    for (unsigned shade = 0; shade < glow_shades; ++shade) cube.insert(glow(shade));
    return cube;
}

}  // namespace oresight
