#include "tests/support/pictures.hpp"

#include "kernels/host.hpp"
#include "service/base/text.hpp"
#include "service/codec/formats.hpp"
#include "service/codec/matrix.hpp"

namespace oresight::test {

std::string stone_pixels(int ore_columns) {
    cv::Mat3b frame(stone_size.height, stone_size.width, cv::Vec3b(4, 4, 4));
    frame(cv::Rect(10, 8, 70, 40)) = cv::Vec3b(70, 40, 50);
    frame(cv::Rect(20, 15, ore_columns, 10)) = cv::Vec3b(200, 120, 60);
    return std::string(text_of({frame.datastart, frame.dataend}));
}

std::string stone_file(int ore_columns, const std::string& extension) {
    return encode(extension, stone_size, CV_8UC3, stone_pixels(ore_columns).data());
}

std::string encode(const std::string& extension, Size size, int opencv_type, const void* pixels) {
    return oresight::encode(lower_case(extension),
                            borrow(static_cast<const std::uint8_t*>(pixels), size, opencv_type));
}

cv::Mat read_picture(const std::string& path) {
    const std::string file = read_file(path, max_payload_bytes);
    const Samples samples =
        read_samples(bytes_of(file), read_header(ImageBytes(bytes_of(file))), allocate_pages);
    return samples.order == ChannelOrder::bgr ? samples.pixels.clone() : in_rgb_order(samples.pixels);
}

}  // namespace oresight::test
