// Files in forms that the product reads and does not write.
#pragma once

#include <map>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace oresight::test {

/// `rest` holds any masks or palette, then `pixel_bytes` of rows.
std::string bmp(std::int32_t width, std::int32_t height, std::int32_t bits, std::int32_t compression,
                const std::string& rest, std::int32_t pixel_bytes);

struct PngForm {
    int colour_type = 0;
    int bits = 8;
    bool is_interlaced = false;
    std::vector<cv::Vec3b> palette;  ///< red first
    /// With tRNS, this value or index is transparent.
    int transparent = -1;
    double gamma = 0;
    /// As libpng's flags; 0 lets it choose.
    int filters = 0;
};

/// `samples` are red first, and take a byte each below 8 bits.
std::string png_file(const cv::Mat& samples, const PngForm& form);

struct TiffPage {
    cv::Mat samples;  ///< red first
    /// Beyond those that the samples imply. A palette is a grey ramp.
    std::map<std::uint32_t, int> tags;
};

std::string tiff_file(const std::vector<TiffPage>& pages);

}  // namespace oresight::test
