#include "service/codec/formats.hpp"

#include <opencv2/imgproc.hpp>

#include "service/codec/matrix.hpp"

namespace oresight {
namespace {

using namespace std::string_view_literals;

struct Format {
    std::array<std::string_view, 4> signatures;
    std::array<std::string_view, 2> extensions;
    ImageHeader (*header)(const ImageBytes&);
    Samples (*read)(Bytes, const Allocate&);
    std::string (*write)(const cv::Mat&);
};

/// In the order of `ImageFormat`.
constexpr std::array<Format, 5> formats{{
    {{"BM"}, {".bmp"}, bmp_header, read_bmp, write_bmp},
    {{"\x89PNG\r\n\x1a\n"}, {".png"}, png_header, read_png, write_png},
    {{"\xff\xd8"}, {".jpg", ".jpeg"}, jpeg_header, read_jpeg, write_jpeg},
    {{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, {".tif", ".tiff"}, tiff_header, read_tiff, write_tiff},
    {{"P2", "P3", "P5", "P6"}, {".ppm", ".pgm"}, ppm_header, read_ppm, write_ppm},
}};

const Format& format_of(ImageFormat format) {
    return formats.at(static_cast<std::size_t>(format));
}

}  // namespace

ImageHeader read_header(const ImageBytes& bytes) {
    const std::string start = bytes.slice(0, 8);
    const auto is_start = [&](std::string_view signature) {
        return !signature.empty() && start.starts_with(signature);
    };
    for (const Format& format : formats) {
        if (std::ranges::any_of(format.signatures, is_start)) return format.header(bytes);
    }
    if (start.empty()) throw FrameError(FaultCode::unreadable, "the file is empty");
    if (std::ranges::any_of(spelled("RIFF", "GIF8", "P1", "P4", "P7", "\0\0\0\x0cjP"sv), is_start)) {
        throw FrameError(FaultCode::unsupported, "only BMP, PNG, JPEG, TIFF and PPM are read");
    }
    throw FrameError(
        FaultCode::unreadable,
        "not a BMP, PNG, JPEG, TIFF or PPM picture; raw frames need frame and raw_format in the recipe");
}

Samples read_samples(Bytes file, const ImageHeader& header, const Allocate& allocate) {
    // Data may follow a JPEG or a PNG, and their decoders notice an early end themselves.
    if (!header.is_whole && header.format != ImageFormat::jpeg && header.format != ImageFormat::png) {
        throw FrameError(FaultCode::unreadable, "the file is cut short at {} bytes", file.size());
    }
    return format_of(header.format).read(file, allocate);
}

std::string_view extension_of(ImageFormat format) {
    return format_of(format).extensions.front();
}

std::string encode(const std::string& extension, const cv::Mat& pixels) {
    for (const Format& format : formats) {
        if (!extension.empty() && std::ranges::count(format.extensions, extension) > 0) {
            return format.write(pixels);
        }
    }
    throw Error("no picture format has the extension '{}'", extension);
}

cv::Mat in_rgb_order(const cv::Mat& pixels) {
    if (pixels.channels() == 1) return pixels.clone();
    cv::Mat swapped;
    cv::cvtColor(pixels, swapped, pixels.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
    return swapped;
}

}  // namespace oresight
