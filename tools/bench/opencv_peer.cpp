#include "tools/bench/opencv_peer.hpp"

#include "kernels/cpu/stages.hpp"
#include "tools/bench/layers.hpp"

namespace oresight::bench {

Measure make_opencv_peer(const SharedModel& model) {
    return [layers = Layers(model), colours = std::vector<std::uint8_t>()](Side side,
                                                                           const ImageView& frame) mutable {
        const ImageView view = cpu::in_colour(frame, colours);
        auto* pixels = reinterpret_cast<cv::Vec3b*>(const_cast<std::uint8_t*>(view.top_row));
        return layers.measure(side, cv::Mat3b(view.size.height, view.size.width, pixels));
    };
}

}  // namespace oresight::bench
