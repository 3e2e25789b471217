#include "service/codec/tiff.hpp"

#include <tiffio.h>

#include <array>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "service/base/error.hpp"

namespace oresight {
namespace {

class TiffFile {
public:
    explicit TiffFile(const ImageBytes& bytes) : bytes_(bytes) {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                       TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
        TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), tmsize_t{2} << 30U);
        tiff_.reset(TIFFClientOpenExt(
            "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
            [](thandle_t) { return 0; }, [](thandle_t self) -> toff_t { return of(self).bytes_.size(); },
            nullptr, nullptr, options.get()));
        require(tiff_ != nullptr);
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    [[nodiscard]] ImageHeader header() const {
        const int bits = tag(TIFFTAG_BITSPERSAMPLE);
        if (tag(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT || (bits > 8 && !has_plain_rows())) {
            throw FrameError(FaultCode::unsupported,
                             "a TIFF with {}-bit samples that are signed, floating, packed or tiled", bits);
        }
        return {.format = ImageFormat::tiff,
                .size = checked_frame_size(tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                           tag<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
                .is_single_channel = tag(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK,
                .has_16_bits = bits == 16,
                .is_whole = is_whole()};
    }

    cv::Mat decode() {
        const ImageHeader found = header();
        cv::Mat pixels = has_plain_rows() ? read_rows(found) : read_as_rgba(found);
        if (pixels.channels() > 1) {
            cv::cvtColor(pixels, pixels, pixels.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
        }
        return pixels;
    }

private:
    static TiffFile& of(void* self) { return *static_cast<TiffFile*>(self); }

    static tmsize_t read(thandle_t self, void* into, tmsize_t count) {
        try {
            const std::size_t got = of(self).bytes_.read(
                of(self).position_, {static_cast<std::uint8_t*>(into), static_cast<std::size_t>(count)});
            of(self).position_ += got;
            return static_cast<tmsize_t>(got);
        } catch (const FrameError&) {
            return -1;  // an exception must not cross libtiff
        }
    }

    static toff_t seek(thandle_t self, toff_t offset, int from) {
        TiffFile& file = of(self);
        return file.position_ = offset + (from == SEEK_CUR   ? file.position_
                                          : from == SEEK_END ? file.bytes_.size()
                                                             : 0);
    }

    static int note_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                          va_list arguments) {
        auto& error = of(self).error_;
        return std::vsnprintf(error.data(), error.size(), format, arguments) >= 0 ? 1 : 0;
    }

    void require(bool succeeded) const {
        if (!succeeded) throw FrameError(FaultCode::unreadable, "the TIFF is damaged: {}", error_.data());
    }

    template <typename Value = std::uint16_t>
    [[nodiscard]] Value tag(std::uint32_t number) const {
        Value value{};
        TIFFGetFieldDefaulted(tiff_.get(), number, &value);
        return value;
    }

    [[nodiscard]] bool has_plain_rows() const {
        const int channels = tag(TIFFTAG_SAMPLESPERPIXEL);
        const int bits = tag(TIFFTAG_BITSPERSAMPLE);
        const bool is_grey = tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISBLACK && channels == 1;
        const bool is_colour = tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB &&
                               (channels == 3 || channels == 4) &&
                               tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
        return (is_grey || is_colour) && (bits == 8 || bits == 16) && TIFFIsTiled(tiff_.get()) == 0;
    }

    [[nodiscard]] bool is_whole() const {
        TIFF* tiff = tiff_.get();
        const std::uint32_t parts =
            TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
        for (std::uint32_t part = 0; part < parts; ++part) {
            const std::uint64_t count = TIFFGetStrileByteCount(tiff, part);
            if (count == 0 || TIFFGetStrileOffset(tiff, part) + count > bytes_.size()) return false;
        }
        return true;
    }

    cv::Mat read_rows(const ImageHeader& found) {
        cv::Mat pixels(found.size.height, found.size.width,
                       CV_MAKETYPE(found.has_16_bits ? CV_16U : CV_8U, tag(TIFFTAG_SAMPLESPERPIXEL)));
        require(TIFFScanlineSize64(tiff_.get()) == pixels.step[0]);
        for (int y = 0; y < pixels.rows; ++y) {
            require(TIFFReadScanline(tiff_.get(), pixels.ptr(y), static_cast<std::uint32_t>(y)) == 1);
        }
        return pixels;
    }

    cv::Mat read_as_rgba(const ImageHeader& found) {
        cv::Mat pixels(found.size.height, found.size.width, CV_8UC4);
        // Asking for the file's own orientation leaves the rows as they are.
        require(TIFFReadRGBAImageOriented(tiff_.get(), static_cast<std::uint32_t>(pixels.cols),
                                          static_cast<std::uint32_t>(pixels.rows),
                                          pixels.ptr<std::uint32_t>(), tag(TIFFTAG_ORIENTATION), 1) == 1);
        return pixels;
    }

    const ImageBytes& bytes_;
    std::size_t position_ = 0;
    std::array<char, 200> error_{};
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace

ImageHeader tiff_header(const ImageBytes& bytes) {
    return TiffFile(bytes).header();
}

cv::Mat decode_tiff(const ImageBytes& bytes) {
    return TiffFile(bytes).decode();
}

}  // namespace oresight
