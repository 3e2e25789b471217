#include "service/codec/decode.hpp"

#include <turbojpeg.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "service/base/text.hpp"
#include "service/codec/image_header.hpp"
#include "service/codec/matrix.hpp"
#include "service/codec/tiff.hpp"

namespace oresight {
namespace {

/// OpenCV has no read-only matrix, so this one must only be read.
cv::Mat borrow(const std::uint8_t* data, Size size, int type, std::size_t stride = cv::Mat::AUTO_STEP) {
    return {size.height, size.width, type, const_cast<std::uint8_t*>(data), stride};
}

Size size_of(const cv::Mat& pixels) {
    return {pixels.cols, pixels.rows};
}

/// Pixels in a buffer from the pool.
struct Canvas {
    Canvas(Size size, int channels, const Allocate& allocate)
        : memory(allocate(size.pixels() * static_cast<std::size_t>(channels))),
          pixels(size.height, size.width, CV_8UC(channels), memory.get()) {}

    [[nodiscard]] Picture picture() const {
        return {memory, {pixels.data, static_cast<std::ptrdiff_t>(pixels.step[0]), size_of(pixels)}};
    }

    HostMemory memory;
    cv::Mat pixels;
};

ImageHeader header_of_whole_file(Bytes file) {
    const ImageHeader header = read_header(ImageBytes(file));
    // Data may follow a JPEG or a PNG, and their decoders notice an early end themselves.
    if (!header.is_whole && header.format != ImageFormat::jpeg && header.format != ImageFormat::png) {
        throw FrameError(FaultCode::unreadable, "the file is cut short at {} bytes", file.size());
    }
    // Cameras leave an unused alpha channel at one value.
    for (std::size_t pixel = 1; header.first_alpha_byte && pixel < header.size.pixels(); ++pixel) {
        if (file[*header.first_alpha_byte + 4 * pixel] != file[*header.first_alpha_byte]) {
            throw FrameError(FaultCode::unsupported, "a BMP with transparent pixels; flatten it");
        }
    }
    return header;
}

// OpenCV returns a picture for a damaged JPEG, with grey where data is missing.
void decode_jpeg(Bytes file, cv::Mat& into) {
    const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
    if (tjDecompress2(decoder.get(), file.data(), file.size(), into.data, into.cols, 0, into.rows,
                      into.channels() == 1 ? TJPF_GRAY : TJPF_BGR,
                      TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0) {
        throw FrameError(FaultCode::unreadable, "the JPEG is damaged: {}", tjGetErrorStr2(decoder.get()));
    }
}

/// Grey, BGR or BGRA, with the file's depth.
cv::Mat stored_pixels(Bytes file, const ImageHeader& header) {
    if (header.format == ImageFormat::tiff) return decode_tiff(ImageBytes(file));
    cv::Mat pixels;
    if (header.format == ImageFormat::jpeg) {
        pixels.create(header.size.height, header.size.width, header.is_single_channel ? CV_8UC1 : CV_8UC3);
        decode_jpeg(file, pixels);
        return pixels;
    }
    // Left to itself, OpenCV takes every OS/2 BMP for grey.
    const int flags = header.format == ImageFormat::bmp ? cv::IMREAD_COLOR : cv::IMREAD_UNCHANGED;
    try {
        pixels = cv::imdecode(borrow(file.data(), {static_cast<int>(file.size()), 1}, CV_8UC1), flags);
    } catch (const cv::Exception& error) {
        if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
    }
    if (size_of(pixels) != header.size) {
        throw FrameError(FaultCode::unreadable, "{}",
                         header.is_run_length_coded
                             ? "a BMP whose run lengths are damaged or leave pixels out"
                             : "the picture is damaged or cut short");
    }
    return pixels;
}

cv::Mat to_8_bits(cv::Mat pixels, std::optional<int> bit_depth) {
    if (!bit_depth) {
        throw FrameError(
            FaultCode::unsupported,
            "16 bits a channel; set bit_depth in the recipe to the number that the camera fills");
    }
    cv::Mat narrow(pixels.size(), CV_8UC(pixels.channels()));
    const std::span wide(pixels.ptr<std::uint16_t>(), pixels.total() * narrow.elemSize());
    const int shift = *bit_depth - 8;
    if (const int largest = std::ranges::max(wide); largest >> shift > 255) {
        throw FrameError(FaultCode::unsupported, "it holds the value {}, too large for bit_depth: {}",
                         largest, *bit_depth);
    }
    std::ranges::transform(wide, narrow.data, [shift](int value) { return value >> shift; });
    return narrow;
}

Picture to_colour(const cv::Mat& single, SingleChannel meaning, const Allocate& allocate) {
    // OpenCV names a pattern by its second row, and GenICam by its first.
    constexpr Each<SingleChannel, int> conversions{cv::COLOR_GRAY2BGR, cv::COLOR_BayerBG2BGR,
                                                   cv::COLOR_BayerGB2BGR, cv::COLOR_BayerGR2BGR,
                                                   cv::COLOR_BayerRG2BGR};
    if (meaning != SingleChannel::grey && std::min(single.rows, single.cols) < 3) {
        throw FrameError(FaultCode::wrong_size, "a Bayer mosaic of {}, and 3x3 is the least",
                         to_string(size_of(single)));
    }
    Canvas canvas(size_of(single), 3, allocate);
    cv::cvtColor(single, canvas.pixels, conversions[meaning]);
    return canvas.picture();
}

Picture decode_file(const Payload& payload, const Decoding& decoding, const Allocate& allocate) {
    const ImageHeader header = header_of_whole_file(payload.bytes);
    if (header.plain_rows && !header.is_single_channel) {
        return {payload.owner, header.plain_rows->view(payload.bytes.data(), header.size)};
    }
    if (header.is_single_channel && !decoding.single_channel) {
        throw FrameError(FaultCode::unsupported,
                         "it has one channel; set single_channel in the recipe to grey, bayer_rg, bayer_gr, "
                         "bayer_gb or bayer_bg");
    }
    Canvas canvas(header.size, header.is_single_channel ? 1 : 3, allocate);
    if (const auto& rows = header.plain_rows) {
        const cv::Mat stored = borrow(&payload.bytes[rows->first_byte], header.size, CV_8UC1, rows->stride);
        if (rows->is_bottom_up) {
            cv::flip(stored, canvas.pixels, 0);
        } else {
            stored.copyTo(canvas.pixels);
        }
    } else if (header.format == ImageFormat::jpeg) {
        decode_jpeg(payload.bytes, canvas.pixels);
    } else {
        cv::Mat pixels = stored_pixels(payload.bytes, header);
        if (pixels.channels() == 4) cv::cvtColor(pixels, pixels, cv::COLOR_BGRA2BGR);
        if (header.is_single_channel && pixels.channels() > 1) cv::extractChannel(pixels, pixels, 0);
        if (pixels.depth() == CV_16U) pixels = to_8_bits(pixels, decoding.bit_depth);
        CV_Assert(pixels.type() == canvas.pixels.type());
        pixels.copyTo(canvas.pixels);
    }
    return header.is_single_channel ? to_colour(canvas.pixels, *decoding.single_channel, allocate)
                                    : canvas.picture();
}

}  // namespace

Picture decode(const Payload& payload, const Decoding& decoding, const Allocate& allocate) {
    if (payload.format == PayloadFormat::image_file) return decode_file(payload, decoding, allocate);
    if (payload.format < PayloadFormat::image_file) {
        const ChannelOrder order =
            payload.format == PayloadFormat::rgb8 ? ChannelOrder::rgb : ChannelOrder::bgr;
        return {payload.owner,
                PlainRows{0, payload.stride, false, order}.view(payload.bytes.data(), payload.size)};
    }
    // Both enumerations list the patterns in one order.
    const int pattern = static_cast<int>(payload.format) - static_cast<int>(PayloadFormat::bayer_rg8);
    return to_colour(borrow(payload.bytes.data(), payload.size, CV_8UC1, payload.stride),
                     static_cast<SingleChannel>(static_cast<int>(SingleChannel::bayer_rg) + pattern),
                     allocate);
}

GreyPicture decode_mask(Bytes file) {
    const ImageHeader header = header_of_whole_file(file);
    if (header.has_16_bits) {
        throw FrameError(FaultCode::unsupported, "it has 16 bits a channel; save it with 8");
    }
    std::vector<cv::Mat> channels;
    cv::split(stored_pixels(file, header), channels);
    if (channels.size() == 4) {
        if (cv::countNonZero(channels.back() != 255) > 0) {
            throw FrameError(FaultCode::unsupported,
                             "it has transparent pixels; flatten it, with black for what is hidden");
        }
        channels.pop_back();
    }
    cv::Mat any = channels.front();
    for (const cv::Mat& channel : channels) any |= channel;
    return {header.size, {any.datastart, any.dataend}};
}

GreyPicture GreyPicture::turned_anticlockwise(int degrees) const {
    if (degrees == 0) return *this;
    cv::Mat turned;
    cv::rotate(borrow(pixels.data(), size, CV_8UC1), turned,
               degrees == 90    ? cv::ROTATE_90_COUNTERCLOCKWISE
               : degrees == 180 ? cv::ROTATE_180
                                : cv::ROTATE_90_CLOCKWISE);
    return {size_of(turned), {turned.datastart, turned.dataend}};
}

std::string encode_png(const GreyPicture& picture) {
    return encode(".png", borrow(picture.pixels.data(), picture.size, CV_8UC1));
}

std::string encode_bmp(const ImageView& view) {
    return encode(".bmp", to_matrix(view));
}

}  // namespace oresight
