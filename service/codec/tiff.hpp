#pragma once

#include "service/codec/image_header.hpp"

namespace cv {
class Mat;
}

namespace oresight {

// TIFF goes straight to libtiff, because OpenCV turns a picture by its orientation tag whatever it is told.

ImageHeader tiff_header(const ImageBytes& bytes);

/// Grey, BGR or BGRA, with the file's depth, in the order in which the file holds its rows.
cv::Mat decode_tiff(const ImageBytes& bytes);

}  // namespace oresight
