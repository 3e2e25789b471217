#pragma once

#include <string>
#include <vector>

#include "kernels/image.hpp"

namespace cv {
class Mat;
}

namespace oresight::test {

/// Lists the one colour of `stone`'s ore, and accepts from a sum of 100.
inline constexpr const char* stone_recipe =
    "name: stones\ncube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 100}\n";
inline constexpr const char* stone_cube = "r,g,b\n60,120,200\n";
inline constexpr Size stone_size{96, 64};

/// Tight BGR rows of a stone whose sum is `10 * ore_columns`, for 2 to 50 of them.
std::string stone_pixels(int ore_columns);
/// The same as a file of the format that the extension names.
std::string stone_file(int ore_columns, const std::string& extension = ".bmp");

/// `pixels` are tight rows of `opencv_type`.
std::string encode(const std::string& extension, Size size, int opencv_type, const void* pixels);

/// Grey or BGR, as the file is.
cv::Mat read_picture(const std::string& path);

}  // namespace oresight::test
