#pragma once

#include <opencv2/core.hpp>

#include "kernels/host.hpp"
#include "service/domain/names.hpp"

namespace oresight::bench {

/// The inspection as a careful user of OpenCV would write it: a parallel lookup with a byte for each colour,
/// then erode, dilate and countNonZero, in buffers that are kept. It is the yardstick of `bench`.
class Layers {
public:
    explicit Layers(SharedModel model);

    Measurement measure(Side side, cv::Mat3b frame);

private:
    const cv::Mat1b& mask_for(Side side, Size size);
    std::uint32_t sum_of(const cv::Mat3b& frame, const cv::Mat1b& mask);
    void measure_presence(const cv::Mat3b& frame, const cv::Mat1b& mask, Measurement& measured);

    SharedModel model_;
    HostMemory table_;
    cv::Mat block_ = cv::Mat::ones(2, 2, CV_8U);
    Each<Side, cv::Mat1b> masks_;
    cv::Mat3b smooth_;
    cv::Mat1b hits_, cores_, counted_, cells_, solid_;
};

}  // namespace oresight::bench
