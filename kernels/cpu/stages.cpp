#include "kernels/cpu/stages.hpp"

#include <opencv2/imgproc.hpp>

namespace oresight::cpu {
namespace {

cv::Mat matrix_over(const Raster& raster) {
    return {raster.size.height, raster.size.width, CV_8UC(raster.channels),
            const_cast<std::uint8_t*>(raster.first_row), raster.stride};
}

/// abs(gx) + abs(gy), in 16 bits.
cv::Mat gradient_of(const cv::Mat& input, int size) {
    cv::Mat across;
    cv::Mat down;
    if (size == 3 && input.channels() == 1 && std::min(input.rows, input.cols) > 1) {
        cv::spatialGradient(input, across, down, size, cv::BORDER_REPLICATE);
    } else {
        cv::Sobel(input, across, CV_16S, 1, 0, size, 1, 0, cv::BORDER_REPLICATE);
        cv::Sobel(input, down, CV_16S, 0, 1, size, 1, 0, cv::BORDER_REPLICATE);
    }
    for (cv::Mat* part : {&across, &down}) cv::absdiff(*part, cv::Scalar::all(0), *part);
    return across += down;
}

/// Calls `work` with a band's own rows, and with those and the rows around them. Sobel's intermediate
/// images then stay in the cache, and all cores help.
void for_each_band(int rows, int radius, const std::function<void(cv::Range own, cv::Range around)>& work) {
    constexpr int band_rows = 32;
    cv::parallel_for_({0, divide_up(rows, band_rows)}, [&](const cv::Range& bands) {
        for (int top = bands.start * band_rows; top < bands.end * band_rows; top += band_rows) {
            work({top, std::min(top + band_rows, rows)},
                 {std::max(top - radius, 0), std::min(top + band_rows + radius, rows)});
        }
    });
}

void run(const Filter& filter, const cv::Mat& input, cv::Mat& output) {
    const cv::Size size(filter.size, filter.size);
    if (filter.kind == FilterKind::gaussian) {
        cv::GaussianBlur(input, output, size, 0, 0, cv::BORDER_REPLICATE);  // binomial at these sizes
        return;
    }
    for_each_band(input.rows, filter.size / 2, [&](cv::Range own, cv::Range around) {
        if (filter.kind == FilterKind::box) {
            cv::blur(input.rowRange(own), output.rowRange(own), size, {-1, -1}, cv::BORDER_REPLICATE);
        } else {
            gradient_of(input.rowRange(around), filter.size)
                .rowRange(own - around.start)
                .convertTo(output.rowRange(own), CV_8U);
        }
    });
}

void run(const Resize& /*resize*/, const cv::Mat& input, cv::Mat& output) {
    cv::resize(input, output, output.size(), 0, 0, cv::INTER_LINEAR);
}

void run(const Edges& edges, const cv::Mat& input, cv::Mat& output) {
    for_each_band(input.rows, 1, [&](cv::Range own, cv::Range around) {
        cv::compare(gradient_of(input.rowRange(around), 3).rowRange(own - around.start), edges.above,
                    output.rowRange(own), cv::CMP_GT);
    });
    cv::rectangle(output, cv::Rect({}, output.size()), 0);
}

}  // namespace

void run_stage(const Stage& stage, const Raster& input, std::span<std::uint8_t> output) {
    cv::Mat result = matrix_over(output_of(stage, input, output.data()));
    std::visit([&](const auto& settings) { run(settings, matrix_over(input), result); }, stage);
}

ImageView demosaiced(const ImageView& mosaic, std::uint8_t* into) {
    // OpenCV names a pattern by its second row.
    constexpr std::array conversions{cv::COLOR_BayerBG2BGR, cv::COLOR_BayerGB2BGR, cv::COLOR_BayerGR2BGR,
                                     cv::COLOR_BayerRG2BGR};
    const ImageView colour = mosaic.laid_out_alike(into, mosaic.size);
    // Rows that are stored bottom-up start with another row of the pattern.
    const int first_row = mosaic.stride < 0 ? mosaic.size.height - 1 : 0;
    const auto [red_x, red_y] = mosaic.bayer.value();
    cv::cvtColor(matrix_over(as_stored(mosaic)), matrix_over(as_stored(colour)),
                 conversions.begin()[(red_y + first_row) % 2 * 2 + red_x]);
    return colour;
}

ImageView in_colour(const ImageView& frame, std::vector<std::uint8_t>& storage) {
    if (!frame.bayer) return frame;
    storage.resize(frame.size.pixels() * bytes_per_pixel);
    return demosaiced(frame, storage.data());
}

ImageView transformed(const Stage& stage, const ImageView& frame, std::vector<std::uint8_t>& storage) {
    const Raster output = output_of(stage, as_stored(frame));
    storage.resize(output.tight_bytes());
    run_stage(stage, as_stored(frame), storage);
    const ImageView stored{storage.data(), static_cast<std::ptrdiff_t>(output.stride), output.size,
                           frame.order};
    return frame.stride < 0 ? stored.upside_down() : stored;
}

}  // namespace oresight::cpu
