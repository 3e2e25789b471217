#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/reference.hpp"

namespace oresight::test {
namespace {

using Weights = std::span<const int>;

constexpr std::array ones{1, 1, 1, 1, 1};
constexpr std::array binomial_3{1, 2, 1};
constexpr std::array binomial_5{1, 4, 6, 4, 1};
constexpr std::array slope_3{-1, 0, 1};
constexpr std::array slope_5{-1, -2, 0, 2, 1};

struct Place {
    int x;
    int y;
    int channel;
};

int level_at(const Raster& image, int x, int y, int channel) {
    const auto row = static_cast<std::size_t>(std::clamp(y, 0, image.size.height - 1));
    return (image.first_row +
            row * image.stride)[std::clamp(x, 0, image.size.width - 1) * image.channels + channel];
}

int weighted_sum(const Raster& image, Place at, Weights across, Weights down) {
    int sum = 0;
    int y = at.y - static_cast<int>(down.size() / 2);
    for (const int vertical : down) {
        int x = at.x - static_cast<int>(across.size() / 2);
        for (const int horizontal : across) {
            sum += vertical * horizontal * level_at(image, x++, y, at.channel);
        }
        ++y;
    }
    return sum;
}

Weights binomial(int size) {
    return size == 3 ? Weights(binomial_3) : binomial_5;
}

int gradient(const Raster& image, Place at, int size) {
    const Weights slope = size == 3 ? Weights(slope_3) : slope_5;
    return std::abs(weighted_sum(image, at, slope, binomial(size))) +
           std::abs(weighted_sum(image, at, binomial(size), slope));
}

double output_at(const Filter& filter, const Raster& image, Place at) {
    if (filter.kind == FilterKind::sobel) return std::min(gradient(image, at, filter.size), 255);
    const Weights weights = filter.kind == FilterKind::box
                                ? Weights(ones).first(static_cast<std::size_t>(filter.size))
                                : binomial(filter.size);
    double total = 0;
    for (const int weight : weights) total += weight;
    return weighted_sum(image, at, weights, weights) / (total * total);
}

double output_at(const Edges& edges, const Raster& image, Place at) {
    const bool is_border =
        at.x == 0 || at.y == 0 || at.x == image.size.width - 1 || at.y == image.size.height - 1;
    return !is_border && gradient(image, at, 3) > edges.above ? 255 : 0;
}

double output_at(const Resize& resize, const Raster& image, Place at) {
    const double x = (at.x + 0.5) * image.size.width / resize.size.width - 0.5;
    const double y = (at.y + 0.5) * image.size.height / resize.size.height - 0.5;
    const auto left = static_cast<int>(std::floor(x));
    const auto top = static_cast<int>(std::floor(y));
    const auto in_row = [&](int row) {
        return std::lerp(level_at(image, left, row, at.channel), level_at(image, left + 1, row, at.channel),
                         x - left);
    };
    return std::lerp(in_row(top), in_row(top + 1), y - top);
}

}  // namespace

std::vector<std::uint8_t> reference(const Stage& stage, const Raster& input) {
    const Size size = output_of(stage, input).size;
    std::vector<std::uint8_t> output;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            for (int channel = 0; channel < input.channels; ++channel) {
                const auto exact = [&](const auto& settings) {
                    return output_at(settings, input, {x, y, channel});
                };
                output.push_back(static_cast<std::uint8_t>(std::lround(std::visit(exact, stage))));
            }
        }
    }
    return output;
}

}  // namespace oresight::test
