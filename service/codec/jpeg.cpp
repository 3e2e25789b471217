#include <turbojpeg.h>

#include "service/codec/formats.hpp"
#include "service/codec/jpeg_padding.hpp"

namespace oresight {
namespace {

using Handle = std::unique_ptr<void, decltype(&tjDestroy)>;

Handle owned(tjhandle handle) {
    if (handle == nullptr) throw std::bad_alloc();
    return {handle, tjDestroy};
}

int pixel_format_of(const cv::Mat& pixels) {
    return pixels.channels() == 1 ? TJPF_GRAY : TJPF_BGR;
}

FrameError error_of(const Handle& decoder) {
    const std::string_view cause = tjGetErrorStr2(decoder.get());
    if (cause.starts_with("Unsupported")) return {FaultCode::unsupported, "{}", cause};
    return {FaultCode::unreadable, "the JPEG is damaged: {}", cause};
}

}  // namespace

ImageHeader jpeg_header(const ImageBytes& bytes) {
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int colours = 0;
    // Thumbnails and profiles can make a header long.
    for (std::size_t count = 4096; width == 0; count *= 16) {
        const Handle decoder = owned(tjInitDecompress());
        const std::string start = bytes.slice(0, count);
        // It also reports failure for warnings and rare subsamplings, which the decoding judges.
        tjDecompressHeader3(decoder.get(), bytes_of(start).data(), start.size(), &width, &height,
                            &subsampling, &colours);
        if (width == 0 && count >= std::min(bytes.size(), 16 * megabyte)) throw error_of(decoder);
    }
    if (colours != TJCS_GRAY && colours != TJCS_YCbCr && colours != TJCS_RGB) {
        throw FrameError(FaultCode::unsupported, "a JPEG that is neither grey nor RGB, such as CMYK");
    }
    return {.format = ImageFormat::jpeg,
            .size = checked_frame_size(width, height),
            .is_single_channel = colours == TJCS_GRAY,
            .is_whole = bytes.has_near_end("\xff\xd9")};
}

Samples read_jpeg(Bytes file, const Allocate& allocate) {
    const ImageHeader header = jpeg_header(ImageBytes(file));
    Samples samples = Samples::make(header.size, header.is_single_channel ? CV_8UC1 : CV_8UC3, allocate);
    const Handle decoder = owned(tjInitDecompress());
    // A warning is a failure too: the picture then has grey where data is missing.
    if (tjDecompress2(decoder.get(), file.data(), file.size(), samples.pixels.data, header.size.width, 0,
                      header.size.height, pixel_format_of(samples.pixels), TJFLAG_LIMITSCANS) != 0) {
        const FrameError error = error_of(decoder);
        const bool may_be_padding =
            std::string_view(error.what()).find("extraneous bytes") != std::string_view::npos;
        if (!may_be_padding || !is_sound_but_for_padding(file)) throw FrameError(error);
    }
    return samples;
}

std::string write_jpeg(const cv::Mat& pixels) {
    CV_Assert(pixels.type() == CV_8UC1 || pixels.type() == CV_8UC3);
    constexpr int quality = 95;
    const int subsampling = pixels.channels() == 1 ? TJSAMP_GRAY : TJSAMP_420;
    std::vector<std::uint8_t> file(tjBufSize(pixels.cols, pixels.rows, subsampling));
    std::uint8_t* start = file.data();
    unsigned long size = file.size();
    const Handle encoder = owned(tjInitCompress());
    if (tjCompress2(encoder.get(), pixels.data, pixels.cols, static_cast<int>(pixels.step[0]), pixels.rows,
                    pixel_format_of(pixels), &start, &size, subsampling, quality,
                    TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0) {
        throw Error("no JPEG could be made: {}", tjGetErrorStr2(encoder.get()));
    }
    return std::string(text_of({start, size}));
}

}  // namespace oresight
