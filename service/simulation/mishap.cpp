#include "service/simulation/mishap.hpp"

#include <opencv2/imgproc.hpp>

#include "service/simulation/synthetic_camera.hpp"

namespace oresight {

void relight(double gain, std::span<std::uint8_t> pixels) {
    const cv::Mat levels(1, static_cast<int>(pixels.size()), CV_8U, pixels.data());
    levels.convertTo(levels, CV_8U, gain);
}

void spoil(Mishap mishap, Size size, std::vector<std::uint8_t>& pixels) {
    cv::Mat frame(size.height, size.width, CV_8UC3, pixels.data());
    switch (mishap) {
        case Mishap::dim: return relight(0.6, pixels);
        case Mishap::dark: return relight(0.02, pixels);
        case Mishap::blur: return cv::blur(frame, frame, {9, 9});
        case Mishap::glare: return frame.convertTo(frame, CV_8U, 5, -44);  // the chute stays dark
        case Mishap::speck: {
            const Colour glow = SyntheticCamera::glowing_colour();
            cv::rectangle(frame, cv::Rect(size.width / 5, size.height / 3, 4, 4),
                          cv::Scalar(glow.blue, glow.green, glow.red), cv::FILLED);
            return;
        }
        case Mishap::frozen:
        case Mishap::ahead:
        case Mishap::dead: return;
    }
}

}  // namespace oresight
