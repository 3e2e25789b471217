#include <opencv2/imgproc.hpp>

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/formats.hpp"

namespace oresight {
namespace {

struct Range {
    explicit Range(const cv::Mat& values) { cv::minMaxLoc(values, &least, &most); }

    double least = 0;
    double most = 0;
};

void require_opaque(const cv::Mat& alpha, ImageFormat format, bool has_black) {
    const Range range(alpha);
    // A BMP's fourth byte is often unused, and then holds anything.
    const bool is_transparent = format == ImageFormat::bmp
                                    ? range.least != range.most && !has_black
                                    : range.least < (alpha.depth() == CV_8U ? 255 : 65535);
    if (is_transparent) {
        throw FrameError(FaultCode::unsupported,
                         "it has transparent pixels; flatten it, with black for what is hidden");
    }
}

/// Only black hides, so a part that merely looks black would be kept unnoticed.
void require_true_black(const cv::Mat& levels) {
    const Range range(levels);
    if (range.least > 0 && range.least < range.most) {
        throw FrameError(FaultCode::unsupported,
                         "it hides nothing, as its darkest pixels are {} and only black hides; make them 0",
                         range.least);
    }
    // The small numbers of a label picture are all meant to be kept.
    if (range.most < 128) return;
    const auto count_up_to = [&](double level) { return cv::countNonZero(levels <= level); };
    const int black = count_up_to(0);
    const int dark = count_up_to(range.most / 8);
    const int between = count_up_to(range.most * 7 / 8) - dark;
    // A soft edge has about as many pixels in between as nearly black ones, and a few strays do no harm.
    if (dark - black > 2 * between + black / 1000) {
        throw FrameError(FaultCode::unsupported,
                         "{} of its pixels are nearly black, and only black hides; make them 0, and do not "
                         "save it as JPEG",
                         dark - black);
    }
}

}  // namespace

GreyPicture decode_mask(Bytes file) {
    const ImageHeader header = read_header(ImageBytes(file));
    const Samples samples = read_samples(file, header, allocate_pages);
    std::vector<cv::Mat> channels;
    cv::split(samples.pixels, channels);
    cv::Mat levels = channels.front();
    if (samples.colour_channels() == 3) levels = cv::max(cv::max(levels, channels[1]), channels[2]);
    if (samples.has_alpha()) require_opaque(channels.back(), header.format, Range(levels).least == 0);
    require_true_black(levels);
    const cv::Mat kept = levels > 0;
    return {header.size, {kept.datastart, kept.dataend}};
}

GreyPicture GreyPicture::resized(Size other) const {
    GreyPicture result{other, std::vector<std::uint8_t>(other.pixels())};
    cv::Mat target = borrow(result.pixels.data(), other, CV_8UC1);
    cv::resize(borrow(pixels.data(), size, CV_8UC1), target, target.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    return result;
}

GreyPicture GreyPicture::turned_anticlockwise(int degrees) const {
    if (degrees == 0) return *this;
    cv::Mat turned;
    cv::rotate(borrow(pixels.data(), size, CV_8UC1), turned,
               degrees == 90    ? cv::ROTATE_90_COUNTERCLOCKWISE
               : degrees == 180 ? cv::ROTATE_180
                                : cv::ROTATE_90_CLOCKWISE);
    return {{turned.cols, turned.rows}, {turned.datastart, turned.dataend}};
}

std::string encode_png(const GreyPicture& picture) {
    return write_png(borrow(picture.pixels.data(), picture.size, CV_8UC1));
}

}  // namespace oresight
