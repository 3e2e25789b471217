#include "service/teach/colour_census.hpp"

#include "service/teach/frame_sample.hpp"

namespace oresight::teach {

void ColourCensus::add(const ImageView& frame, const CameraView& view, const GreyPicture* painted) {
    const Colour level = background_of(frame, view.background);
    const auto stands_out = [&](int x, int y) {
        return distance(frame.colour_at(x, y), level) > view.contrast;
    };
    const int step = view.sampling.step;
    // Whatever the kernel can count has a pixel in an even row and an even column.
    for (int y = 0; y + 1 < frame.size.height; y += 2) {
        for (int x = 0; x + 1 < frame.size.width; x += 2) {
            if (view.mask && !view.mask->keeps(x / step, y / step)) continue;
            if (!stands_out(x, y)) {
                background.add(frame.colour_at(x, y), 4);
            } else if (stands_out(x + 1, y) && stands_out(x, y + 1)) {  // a speck of dust never counts
                const bool is_painted =
                    painted != nullptr &&
                    painted->pixels.begin()[std::ptrdiff_t{y} * frame.size.width + x] != 0;
                (is_painted ? painted_colours : foreground).add(frame.colour_at(x, y), 4);
            }
        }
    }
}

}  // namespace oresight::teach
