#include "tests/support/pictures.hpp"

#include <opencv2/imgcodecs.hpp>

namespace oresight::test {

std::string stone_pixels(int ore_columns) {
    cv::Mat3b frame(stone_size.height, stone_size.width, cv::Vec3b(4, 4, 4));
    frame(cv::Rect(10, 8, 70, 40)) = cv::Vec3b(70, 40, 50);
    frame(cv::Rect(20, 15, ore_columns, 10)) = cv::Vec3b(200, 120, 60);
    return {frame.datastart, frame.dataend};
}

std::string stone_file(int ore_columns, const std::string& extension) {
    return encode(extension, stone_size, CV_8UC3, stone_pixels(ore_columns).data());
}

std::string encode(const std::string& extension, Size size, int opencv_type, const void* pixels,
                   const std::vector<int>& options) {
    std::vector<std::uint8_t> file;
    cv::imencode(extension, cv::Mat(size.height, size.width, opencv_type, const_cast<void*>(pixels)), file,
                 options);
    return {file.begin(), file.end()};
}

}  // namespace oresight::test
