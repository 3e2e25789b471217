#include "service/teach/frame_sample.hpp"

#include <opencv2/imgproc.hpp>

#include "service/codec/matrix.hpp"

namespace oresight::teach {
namespace {

cv::Mat1b largest_in_each_cell(const cv::Mat& differences, int step) {
    const Size grid = grid_size({differences.cols, differences.rows}, step);
    cv::Mat1b peaks(grid.height, grid.width, std::uint8_t{0});
    for (int y = 0; y < differences.rows; ++y) {
        for (int column = 0; column < grid.width; ++column) {
            const int pixels = std::min(step, differences.cols - column * step);
            const std::span bytes(differences.ptr(y, column * step),
                                  static_cast<std::size_t>(pixels) * bytes_per_pixel);
            peaks(y / step, column) = std::max(peaks(y / step, column), std::ranges::max(bytes));
        }
    }
    return peaks;
}

}  // namespace

FrameSample::FrameSample(const ImageView& frame, int step, std::optional<Colour> known_background)
    : size(frame.size),
      background(background_of(frame, known_background)),
      cells(grid_size(size, step).height, grid_size(size, step).width) {
    const cv::Mat3b pixels = to_matrix(frame);
    for (int y = 0; y < cells.rows; ++y) {
        for (int x = 0; x < cells.cols; ++x) cells(y, x) = pixels(y * step, x * step);
    }
    const cv::Scalar level(background.blue, background.green, background.red);
    cv::Mat differences;
    cv::subtract(pixels, level, differences);
    brighter = largest_in_each_cell(differences, step);
    cv::subtract(level, pixels, differences);
    darker = largest_in_each_cell(differences, step);
}

cv::Mat reaching_the_border(const cv::Mat& cells) {
    cv::Mat1b framed;
    cv::copyMakeBorder(cells, framed, 1, 1, 1, 1, cv::BORDER_CONSTANT, 255);
    cv::floodFill(framed, {0, 0}, 1);
    return framed(cv::Rect({1, 1}, cells.size())) == 1;
}

cv::Mat1b what_never_moves(const cv::Mat1f& counts, std::size_t frames) {
    constexpr std::size_t fewest_frames = 6;
    const auto all = static_cast<float>(frames);
    cv::Mat1b fixed(counts.size(), 0);
    if (frames < fewest_frames) return fixed;
    cv::Mat1i labels;
    std::vector<int> balances(static_cast<std::size_t>(cv::connectedComponents(counts > all / 2, labels, 4)));
    for (int cell = 0; cell < counts.size().area(); ++cell) {
        balances.begin()[labels(cell)] += counts(cell) > 0.9F * all ? 1 : -3;
    }
    balances.front() = balances.begin()[labels(counts.rows / 2, counts.cols / 2)] = 0;
    std::transform(labels.begin(), labels.end(), fixed.begin(),
                   [&](int label) { return balances.begin()[label] > 0 ? 255 : 0; });
    return fixed;
}

Colour median_colour(std::span<const Colour> colours) {
    const auto median_on = [&](std::uint8_t Colour::*channel) {
        std::vector<std::uint8_t> levels(colours.size());
        std::ranges::transform(colours, levels.begin(), channel);
        return median_of(levels);
    };
    return {median_on(&Colour::blue), median_on(&Colour::green), median_on(&Colour::red)};
}

Colour background_of(const ImageView& frame, std::optional<Colour> known) {
    constexpr int largest_drift = 16;
    const Size size = frame.size;
    const int step = divide_up(std::min(size.width, size.height), 64);
    std::vector<Colour> outer;
    for (int y = 0; y < size.height; y += step) {
        for (int x = 0; x < size.width; x += step) {
            const bool is_inner = 2 * std::abs(2 * x - size.width) < size.width &&
                                  2 * std::abs(2 * y - size.height) < size.height;
            if (!is_inner) outer.push_back(frame.colour_at(x, y));
        }
    }
    const Colour own = median_colour(outer);
    // Exposure may drift by a share of the level.
    return known && distance(own, *known) > largest_drift + distance(*known, {}) / 4 ? *known : own;
}

}  // namespace oresight::teach
