#pragma once

#include <opencv2/core.hpp>

#include "kernels/host.hpp"
#include "service/domain/names.hpp"

namespace oresight {

/// The inspection as a careful user of OpenCV would write it: a parallel lookup with a byte for each colour,
/// then erode, dilate and countNonZero, in buffers that are kept. `explain` draws its intermediate images,
/// and `bench` uses it as the yardstick.
class Layers {
public:
    explicit Layers(SharedModel model);

    /// The accessors then describe this frame.
    Measurement measure(Side side, cv::Mat3b frame);

    [[nodiscard]] cv::Size frame_size() const { return frame_size_; }
    [[nodiscard]] int step() const { return model_->sampling.step; }
    /// Empty where that side has none.
    [[nodiscard]] const cv::Mat1b& mask(Side side) const { return masks_[side]; }
    /// For the frame without its outermost rows and columns.
    [[nodiscard]] const cv::Mat1b& counted() const { return counted_; }
    [[nodiscard]] const cv::Mat1b& solid_cells() const { return solid_; }
    /// In cells.
    [[nodiscard]] cv::Rect longest_column() const { return longest_column_; }

private:
    const cv::Mat1b& mask_for(Side side, Size size);
    std::uint32_t sum_of(const cv::Mat3b& frame, const cv::Mat1b& mask);
    void measure_presence(const cv::Mat3b& frame, const cv::Mat1b& mask, Measurement& measured);

    SharedModel model_;
    HostMemory table_;
    cv::Mat block_ = cv::Mat::ones(2, 2, CV_8U);
    Each<Side, cv::Mat1b> masks_;
    cv::Size frame_size_;
    cv::Mat3b smooth_;
    cv::Mat1b hits_, cores_, counted_, cells_, solid_;
    cv::Rect longest_column_;
};

}  // namespace oresight
