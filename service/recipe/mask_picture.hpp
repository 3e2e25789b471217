#pragma once

#include "kernels/mask.hpp"
#include "service/codec/decode.hpp"

namespace oresight {

/// 255 where it keeps a pixel, at the mask's own size or as it lies on a frame that it fits.
GreyPicture picture_of(const Mask& mask, std::optional<Size> frame = std::nullopt);

}  // namespace oresight
