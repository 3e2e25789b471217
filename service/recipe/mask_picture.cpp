#include "service/recipe/mask_picture.hpp"

namespace oresight {

GreyPicture picture_of(const Mask& mask, std::optional<Size> frame) {
    const Size size = frame.value_or(mask.size());
    const MaskLayout layout = mask.layout_for(size).value();
    GreyPicture picture{size, std::vector<std::uint8_t>(size.pixels())};
    auto pixel = picture.pixels.begin();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            *pixel++ = mask.keeps(x >> layout.column_shift, y >> layout.row_shift) ? 255 : 0;
        }
    }
    return picture;
}

}  // namespace oresight
