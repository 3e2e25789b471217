#include "service/codec/matrix.hpp"

#include <boost/beast/core/detail/base64.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "kernels/cpu/stages.hpp"

namespace oresight {

std::string encode(const std::string& extension, const cv::Mat& pixels) {
    std::vector<std::uint8_t> file;
    cv::imencode(extension, pixels, file);
    return {file.begin(), file.end()};
}

cv::Mat3b thumbnail_of(const ImageView& view, int side) {
    const auto [width, height] = view.size;
    const int longer = std::max(width, height);
    std::vector<std::uint8_t> storage;
    return to_matrix(cpu::transformed(
        Resize{{divide_up(side * width, longer), divide_up(side * height, longer)}}, view, storage));
}

cv::Mat3b to_matrix(const ImageView& view) {
    cv::Mat3b pixels(view.size.height, view.size.width);
    for (int y = 0; y < pixels.rows; ++y) std::copy_n(view.row(y), view.row_bytes(), pixels.ptr(y));
    if (view.order == ChannelOrder::rgb) cv::cvtColor(pixels, pixels, cv::COLOR_RGB2BGR);
    return pixels;
}

std::string to_data_url(const cv::Mat& pixels) {
    namespace base64 = boost::beast::detail::base64;
    const std::string file = encode(".jpg", pixels);
    std::string text(base64::encoded_size(file.size()), '\0');
    base64::encode(text.data(), file.data(), file.size());
    return "data:image/jpeg;base64," + text;
}

}  // namespace oresight
