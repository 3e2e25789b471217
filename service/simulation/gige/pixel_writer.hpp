#pragma once

#include <vector>

#include "kernels/image.hpp"
#include "service/base/files.hpp"

namespace oresight {

/// One of GenICam's pixel formats.
struct CameraFormat {
    std::string name;
    /// Its third byte is the bits that a pixel takes.
    std::uint32_t code = 0;
    /// The channel of each of a pixel's samples, or of the 2x2 pixels of a mosaic.
    std::string_view channels;
    int bits = 8;
};

/// The first is a simulated camera's default.
std::vector<CameraFormat> camera_formats();

/// Takes tight BGR rows. Grey is their green, and the bits below their eight are noise.
void write_pixels(Bytes bgr, Size size, const CameraFormat& format, std::span<std::uint8_t> into);

}  // namespace oresight
