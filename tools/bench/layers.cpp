#include "tools/bench/layers.hpp"

#include <opencv2/imgproc.hpp>

#include "kernels/cpu/stages.hpp"
#include "service/recipe/mask_picture.hpp"

namespace oresight::bench {

Layers::Layers(SharedModel model)
    : model_(std::move(model)), table_(allocate_pages(ColourCube::all_colours)) {
    model_->cube.for_each([this](Colour colour) { table_.get()[colour.packed()] = 255; });
}

Measurement Layers::measure(Side side, cv::Mat3b frame) {
    if (model_->prefilter) {
        smooth_.create(frame.size());
        cpu::run_stage(*model_->prefilter, {frame.data, frame.step[0], {frame.cols, frame.rows}},
                       {smooth_.data, smooth_.total() * bytes_per_pixel});
        frame = smooth_;
    }
    const cv::Mat1b& kept = mask_for(side, {frame.cols, frame.rows});
    Measurement measured{.sum = sum_of(frame, model_->mask_sums ? kept : cv::Mat1b())};
    if (side == Side::front) measure_presence(frame, kept, measured);
    return measured;
}

const cv::Mat1b& Layers::mask_for(Side side, Size size) {
    const auto& mask = model_->mask(side);
    cv::Mat1b& full = masks_[side];
    if (!mask || Size{full.cols, full.rows} == size) return full;
    return full = cv::Mat(picture_of(*mask, size).pixels, true).reshape(1, size.height);
}

std::uint32_t Layers::sum_of(const cv::Mat3b& frame, const cv::Mat1b& mask) {
    if (frame.rows < 3 || frame.cols < 3) return 0;
    hits_.create(frame.size());
    cv::parallel_for_(
        {0, frame.rows},
        [&](const cv::Range& rows) {
            const std::uint8_t* table = table_.get();
            for (int y = rows.start; y < rows.end; ++y) {
                std::uint8_t* hit = hits_[y];
                for (const cv::Vec3b& pixel : std::span(frame[y], static_cast<std::size_t>(frame.cols))) {
                    *hit++ = table[Colour{pixel[0], pixel[1], pixel[2]}.packed()];
                }
            }
            if (!mask.empty()) hits_.rowRange(rows) &= mask.rowRange(rows);
        },
        4 * cv::getNumThreads());
    cv::erode(hits_, cores_, block_, {0, 0});
    cv::dilate(cores_, hits_, block_, {0, 0});
    counted_ = hits_(cv::Rect(0, 0, frame.cols - 2, frame.rows - 2));
    return static_cast<std::uint32_t>(cv::countNonZero(counted_));
}

void Layers::measure_presence(const cv::Mat3b& frame, const cv::Mat1b& mask, Measurement& measured) {
    const Sampling sampling = model_->sampling;
    const Size grid = grid_size({frame.cols, frame.rows}, sampling.step);
    cells_.create(grid.height, grid.width);
    cv::parallel_for_(
        {0, grid.height},
        [&](const cv::Range& rows) {
            for (int y = rows.start; y < rows.end; ++y) {
                for (int x = 0; x < grid.width; ++x) {
                    const cv::Point at = cv::Point(x, y) * sampling.step;
                    cells_(y, x) = sampling.sets_cell(frame(at)[sampling.byte_in(ChannelOrder::bgr)]) &&
                                           (mask.empty() || mask(at) != 0)
                                       ? 255
                                       : 0;
                }
            }
        },
        cv::getNumThreads());
    cv::erode(cells_, solid_, block_, {0, 0}, 1, cv::BORDER_CONSTANT, 0);
    measured.area = static_cast<std::uint32_t>(cv::countNonZero(solid_));
    std::vector<int> first_rows(static_cast<std::size_t>(grid.width), grid.height);
    for (int y = 0; y < grid.height && measured.area > 0; ++y) {
        const std::uint8_t* cell = solid_[y];
        for (int& first : first_rows) {
            if (*cell++ == 0) continue;
            first = std::min(first, y);
            measured.span = std::max(measured.span, static_cast<std::uint32_t>(y - first));
        }
    }
}

}  // namespace oresight::bench
