#pragma once

#include "service/codec/image_header.hpp"
#include "service/codec/samples.hpp"

namespace oresight {

/// Throws `FrameError`. `header` is the file's own.
Samples read_samples(Bytes file, const ImageHeader& header, const Allocate& allocate);

// Each format's header, reader and writer. Writers take grey, BGR or BGRA, as far as the format holds them.

ImageHeader bmp_header(const ImageBytes& bytes);
Samples read_bmp(Bytes file, const Allocate& allocate);
std::string write_bmp(const cv::Mat& pixels);

ImageHeader png_header(const ImageBytes& bytes);
Samples read_png(Bytes file, const Allocate& allocate);
std::string write_png(const cv::Mat& pixels);

ImageHeader jpeg_header(const ImageBytes& bytes);
Samples read_jpeg(Bytes file, const Allocate& allocate);
std::string write_jpeg(const cv::Mat& pixels);

ImageHeader tiff_header(const ImageBytes& bytes);
Samples read_tiff(Bytes file, const Allocate& allocate);
std::string write_tiff(const cv::Mat& pixels);

ImageHeader ppm_header(const ImageBytes& bytes);
Samples read_ppm(Bytes file, const Allocate& allocate);
std::string write_ppm(const cv::Mat& pixels);

/// A copy with tight rows, and red first.
cv::Mat in_rgb_order(const cv::Mat& pixels);

}  // namespace oresight
