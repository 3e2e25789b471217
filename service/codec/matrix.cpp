#include "service/codec/matrix.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <opencv2/imgproc.hpp>

#include "kernels/cpu/stages.hpp"

namespace oresight {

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
    namespace iterators = boost::archive::iterators;
    using Base64 =
        iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
    const std::string file = encode(".jpg", pixels);
    std::string text(Base64(file.begin()), Base64(file.end()));
    text.resize(round_up(text.size(), std::size_t{4}), '=');
    return "data:image/jpeg;base64," + text;
}

}  // namespace oresight
