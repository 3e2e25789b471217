#include <sys/mman.h>

#include "service/codec/formats.hpp"
#include "service/codec/tiff_file.hpp"

namespace oresight {
namespace {

/// Where the tag is missing, its 0 would mean white, and turn the picture into its negative.
std::uint16_t photometric_of(const TiffFile& file) {
    std::uint16_t meaning = file.tag(TIFFTAG_SAMPLESPERPIXEL) < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    TIFFGetField(file.get(), TIFFTAG_PHOTOMETRIC, &meaning);
    return meaning;
}

class TiffPicture {
public:
    explicit TiffPicture(const ImageBytes& bytes)
        : file_(bytes),
          size_(checked_frame_size(file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                   file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH))),
          bits_(file_.tag(TIFFTAG_BITSPERSAMPLE)),
          stored_channels_(file_.tag(TIFFTAG_SAMPLESPERPIXEL)),
          photometric_(photometric_of(file_)) {
        if (file_.tag(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT || (bits_ > 8 && !has_plain_samples())) {
            throw FrameError(
                FaultCode::unsupported,
                "a TIFF with {}-bit samples that are signed, floating, packed, or not grey or RGB", bits_);
        }
        if (photometric_ == PHOTOMETRIC_PALETTE && bits_ == 8) read_palette();
    }

    [[nodiscard]] ImageHeader header() const {
        return {.format = ImageFormat::tiff,
                .size = size_,
                .is_single_channel = is_grey() || is_grey_ramp(palette_),
                .has_16_bits = bits_ == 16,
                .is_whole = file_.is_whole()};
    }

    [[nodiscard]] Samples read(const Allocate& allocate) const {
        if (!has_plain_samples()) return read_as_rgba(allocate);
        const int channels = palette_.empty() ? std::min(stored_channels_, colour_channels() + 1) : 1;
        Samples samples = Samples::make(size_, CV_MAKETYPE(bits_ == 16 ? CV_16U : CV_8U, channels), allocate,
                                        ChannelOrder::rgb);
        read_parts(samples.pixels);
        if (photometric_ == PHOTOMETRIC_MINISWHITE) {
            cv::bitwise_xor(samples.pixels, cv::Scalar(255, 0), samples.pixels);
        }
        return palette_.empty() ? samples : looked_up(samples, palette_, allocate);
    }

private:
    [[nodiscard]] bool is_grey() const {
        return photometric_ <= PHOTOMETRIC_MINISBLACK || photometric_ == PHOTOMETRIC_CFA;
    }
    [[nodiscard]] int colour_channels() const { return photometric_ == PHOTOMETRIC_RGB ? 3 : 1; }

    [[nodiscard]] bool has_plain_samples() const {
        constexpr int most_channels = 8;
        const bool is_light =
            photometric_ == PHOTOMETRIC_RGB || (is_grey() && photometric_ != PHOTOMETRIC_MINISWHITE);
        return stored_channels_ >= colour_channels() && stored_channels_ <= most_channels &&
               (bits_ == 8 ? is_light || is_grey() || !palette_.empty() : bits_ == 16 && is_light);
    }

    void read_palette() {
        const std::uint16_t* red = nullptr;
        const std::uint16_t* green = nullptr;
        const std::uint16_t* blue = nullptr;
        file_.require(TIFFGetField(file_.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 1);
        // Its values should have 16 bits, and some programs write 8.
        const auto is_wide = [](const std::uint16_t* values) {
            return *std::max_element(values, values + 256) > 255;
        };
        const int shift = is_wide(red) || is_wide(green) || is_wide(blue) ? 8 : 0;
        for (std::size_t index = 0; index < 256; ++index) {
            palette_.emplace_back(
                cv::Vec4i(blue[index] >> shift, green[index] >> shift, red[index] >> shift, 255));
        }
    }

    /// Of a tile or a strip.
    [[nodiscard]] Size part_size() const {
        if (TIFFIsTiled(file_.get()) != 0) {
            return checked_frame_size(file_.tag<std::uint32_t>(TIFFTAG_TILEWIDTH),
                                      file_.tag<std::uint32_t>(TIFFTAG_TILELENGTH));
        }
        return checked_frame_size(
            size_.width,
            std::min<std::int64_t>(file_.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.height));
    }

    void read_part(std::uint32_t number, const cv::Mat& into) const {
        const auto bytes = static_cast<tmsize_t>(into.total() * into.elemSize());
        const auto decode = TIFFIsTiled(file_.get()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        file_.require(decode(file_.get(), number, into.data, bytes) == bytes);
    }

    /// The file numbers its parts row by row, and one plane after the other.
    void read_parts(cv::Mat& pixels) const {
        const bool is_planar = file_.tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        const int part_type = CV_MAKETYPE(pixels.depth(), is_planar ? 1 : stored_channels_);
        const int planes = is_planar ? pixels.channels() : 1;
        const auto [width, height] = part_size();
        const bool fits_in_place = part_type == pixels.type() && width == pixels.cols;
        cv::Mat part;
        std::uint32_t number = 0;
        for (int plane = 0; plane < planes; ++plane) {
            for (int y = 0; y < pixels.rows; y += height) {
                for (int x = 0; x < pixels.cols; x += width) {
                    const cv::Mat place = pixels(cv::Rect(x, y, width, height) & cv::Rect({}, pixels.size()));
                    if (fits_in_place) {
                        read_part(number++, place);
                        continue;
                    }
                    part.create(place.rows, width, part_type);
                    read_part(number++, part);
                    copy_channels(part.colRange(0, place.cols), place, pixels.channels() / planes, plane);
                }
            }
        }
    }

    /// libtiff converts the rare forms, such as YCbCr and 1 bit a pixel.
    [[nodiscard]] Samples read_as_rgba(const Allocate& allocate) const {
        Samples rgba = Samples::make(size_, CV_8UC4, allocate, ChannelOrder::rgb);
        // Asking for the file's own orientation leaves the rows as they are.
        file_.require(TIFFReadRGBAImageOriented(file_.get(), static_cast<std::uint32_t>(size_.width),
                                                static_cast<std::uint32_t>(size_.height),
                                                rgba.pixels.ptr<std::uint32_t>(),
                                                file_.tag(TIFFTAG_ORIENTATION), 1) == 1);
        if (!is_grey()) return rgba;
        Samples grey = Samples::make(size_, CV_8UC1, allocate);
        copy_channels(rgba.pixels, grey.pixels, 1);
        return grey;
    }

    TiffFile file_;
    Size size_;
    int bits_;
    int stored_channels_;
    int photometric_;
    Palette palette_;
};

}  // namespace

ImageHeader tiff_header(const ImageBytes& bytes) {
    return TiffPicture(bytes).header();
}

Samples read_tiff(Bytes file, const Allocate& allocate) {
    const ImageBytes bytes(file);
    return TiffPicture(bytes).read(allocate);
}

std::string write_tiff(const cv::Mat& pixels) {
    CV_Assert(pixels.channels() == 1 || pixels.channels() == 3);
    const FileDescriptor memory(memfd_create("tiff", MFD_CLOEXEC));
    // Unlike TIFFClose, this leaves the descriptor open.
    const std::unique_ptr<TIFF, decltype(&TIFFCleanup)> tiff(
        memory ? TIFFFdOpen(memory.get(), "TIFF", "w") : nullptr, TIFFCleanup);
    const auto require = [](bool succeeded) {
        if (!succeeded) throw Error("no TIFF could be made: {}", last_error());
    };
    require(tiff != nullptr);
    const std::initializer_list<std::pair<std::uint32_t, int>> tags{
        {TIFFTAG_IMAGEWIDTH, pixels.cols},
        {TIFFTAG_IMAGELENGTH, pixels.rows},
        {TIFFTAG_BITSPERSAMPLE, pixels.depth() == CV_16U ? 16 : 8},
        {TIFFTAG_SAMPLESPERPIXEL, pixels.channels()},
        {TIFFTAG_PHOTOMETRIC, pixels.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
        {TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL}};
    for (const auto& [tag, value] : tags) TIFFSetField(tiff.get(), tag, value);
    const cv::Mat stored = in_rgb_order(pixels);
    require(TIFFWriteEncodedStrip(tiff.get(), 0, stored.data, stored.dataend - stored.datastart) >= 0);
    require(TIFFFlush(tiff.get()) == 1);
    const std::size_t size = checked_size(memory, "TIFF", max_payload_bytes);
    return ImageBytes(memory, size).slice(0, size);
}

}  // namespace oresight
