#pragma once

#include "service/teach/frame_sample.hpp"

namespace oresight::teach {

/// How one channel sets pieces apart from the background.
struct Threshold {
    Sampling sampling;
    /// Its distance from the background.
    int contrast = 0;
    /// What the background itself stays within.
    int noise = 0;
    /// 0 where nothing stands out on this channel.
    double merit = 0;
};

/// `walls_for` gives the cells to leave out for a polarity, or an empty matrix.
Threshold find_threshold(Channel channel, const FrameSamples& pieces, const FrameSamples& empties,
                         const std::function<cv::Mat1b(Polarity)>& walls_for);

}  // namespace oresight::teach
