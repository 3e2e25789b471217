#include <png.h>
#include <zlib.h>

#include <csetjmp>

#include "service/base/text.hpp"
#include "service/codec/formats.hpp"
#include "service/codec/plain_png.hpp"

namespace oresight {
namespace {

/// libpng's state. It reports an error by a jump, which `attempt` catches.
class Png {
public:
    enum class Purpose { reading, writing };

    explicit Png(Purpose purpose)
        : purpose_(purpose),
          png_((purpose == Purpose::reading ? png_create_read_struct : png_create_write_struct)(
              PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {})),
          info_(png_create_info_struct(png_)) {}
    Png(const Png&) = delete;
    Png& operator=(const Png&) = delete;
    ~Png() {
        if (purpose_ == Purpose::reading) {
            png_destroy_read_struct(&png_, &info_, nullptr);
        } else {
            png_destroy_write_struct(&png_, &info_);
        }
    }

    /// Throws `FrameError`. The jump skips destructors, so `calls` must own nothing.
    void attempt(const std::function<void(png_structp, png_infop)>& calls) {
        if (info_ == nullptr) throw std::bad_alloc();
        if (setjmp(png_jmpbuf(png_)) != 0) {  // NOLINT(cert-err52-cpp)
            throw FrameError(FaultCode::unreadable, "the PNG is damaged: {}", error_.data());
        }
        calls(png_, info_);
    }

private:
    [[noreturn]] static void fail(png_structp png, const char* message) {
        auto& error = static_cast<Png*>(png_get_error_ptr(png))->error_;
        std::string_view(message).copy(error.data(), error.size() - 1);
        png_longjmp(png, 1);
    }

    std::array<char, 200> error_{};
    Purpose purpose_;
    png_structp png_;
    png_infop info_;
};

class PngFile {
public:
    explicit PngFile(const ImageBytes& bytes) : bytes_(bytes) {
        png_.attempt([this](png_structp png, png_infop info) {
            png_set_read_fn(png, this, read_bytes);
            png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            // Text, gamma and profiles are skipped unread.
            png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
            png_read_info(png, info);
            size_ = checked_frame_size(png_get_image_width(png, info), png_get_image_height(png, info));
            bits_ = png_get_bit_depth(png, info);
            type_ = png_get_color_type(png, info);
            is_plain_ = bits_ == 8 && (type_ == PNG_COLOR_TYPE_GRAY || type_ == PNG_COLOR_TYPE_RGB) &&
                        png_get_interlace_type(png, info) == PNG_INTERLACE_NONE &&
                        png_get_valid(png, info, PNG_INFO_tRNS) == 0;
            read_palette_and_transparency(png, info);
        });
        constexpr std::size_t best_deflate_ratio = 1032;
        if (size_.pixels() * bits_ / 8 / best_deflate_ratio > bytes.size()) {
            throw FrameError(FaultCode::unreadable, "{} bytes cannot hold a PNG of {}", bytes.size(),
                             to_string(size_));
        }
    }

    [[nodiscard]] ImageHeader header() const {
        return {.format = ImageFormat::png,
                .size = size_,
                .is_single_channel =
                    (type_ & PNG_COLOR_MASK_COLOR) == 0 || (bits_ == 8 && is_grey_ramp(palette_)),
                .has_16_bits = bits_ == 16,
                .is_whole = bytes_.has_near_end("IEND\xae\x42\x60\x82")};
    }

    Samples read(Bytes file, const Allocate& allocate) {
        if (is_plain_) {
            if (auto samples = read_plain_png(file, size_, type_ == PNG_COLOR_TYPE_GRAY ? 1 : 3, allocate)) {
                return std::move(*samples);
            }
        }
        int channels = 0;
        int passes = 0;
        png_.attempt([&](png_structp png, png_infop info) {
            if (type_ == PNG_COLOR_TYPE_PALETTE) png_set_packing(png);
            if (type_ == PNG_COLOR_TYPE_GRAY && !is_black_transparent_) png_set_expand(png);
            if (type_ == PNG_COLOR_TYPE_GRAY && bits_ < 8) png_set_expand_gray_1_2_4_to_8(png);
            if (type_ == PNG_COLOR_TYPE_RGB) png_set_tRNS_to_alpha(png);
            if (std::endian::native == std::endian::little) png_set_swap(png);
            passes = png_set_interlace_handling(png);
            png_read_update_info(png, info);
            channels = png_get_channels(png, info);
        });
        Samples samples = Samples::make(size_, CV_MAKETYPE(bits_ == 16 ? CV_16U : CV_8U, channels), allocate,
                                        ChannelOrder::rgb);
        png_.attempt([&](png_structp png, png_infop) {
            for (int row = 0; row < passes * size_.height; ++row) {
                png_read_row(png, samples.pixels.ptr(row % size_.height), nullptr);
            }
            png_read_end(png, nullptr);
        });
        return type_ == PNG_COLOR_TYPE_PALETTE ? looked_up(samples, palette_, allocate) : samples;
    }

private:
    static void read_bytes(png_structp png, png_bytep into, std::size_t count) {
        auto& self = *static_cast<PngFile*>(png_get_io_ptr(png));
        const std::size_t got = self.bytes_.try_read(self.position_, {into, count});
        self.position_ += got;
        if (got < count) png_error(png, "it is cut short");
    }

    void read_palette_and_transparency(png_structp png, png_infop info) {
        png_bytep alphas = nullptr;
        int alpha_count = 0;
        png_color_16p transparent = nullptr;
        png_get_tRNS(png, info, &alphas, &alpha_count, &transparent);
        is_black_transparent_ = transparent != nullptr && transparent->gray == 0;
        png_colorp colours = nullptr;
        int count = 0;
        if (type_ == PNG_COLOR_TYPE_PALETTE) png_get_PLTE(png, info, &colours, &count);
        for (int index = 0; index < count; ++index) {
            palette_.emplace_back(colours[index].blue, colours[index].green, colours[index].red,
                                  index < alpha_count ? alphas[index] : 255);
        }
    }

    const ImageBytes& bytes_;
    std::size_t position_ = 0;
    Png png_{Png::Purpose::reading};
    Size size_;
    unsigned bits_ = 0;
    unsigned type_ = 0;
    bool is_plain_ = false;
    Palette palette_;
    /// A grey mask hides such pixels either way, so they get no alpha.
    bool is_black_transparent_ = false;
};

}  // namespace

ImageHeader png_header(const ImageBytes& bytes) {
    return PngFile(bytes).header();
}

Samples read_png(Bytes file, const Allocate& allocate) {
    const ImageBytes bytes(file);
    return PngFile(bytes).read(file, allocate);
}

std::string write_png(const cv::Mat& pixels) {
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGBA};
    const auto append = [](png_structp png, png_bytep bytes, std::size_t count) {
        *static_cast<std::string*>(png_get_io_ptr(png)) += text_of({bytes, count});
    };
    std::string file;
    Png(Png::Purpose::writing).attempt([&](png_structp png, png_infop info) {
        png_set_write_fn(png, &file, append, [](png_structp) {});
        // Several times faster than the defaults, and hardly larger on a camera's noise.
        png_set_compression_level(png, 1);
        png_set_compression_strategy(png, Z_RLE);
        png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
        png_set_IHDR(png, info, static_cast<png_uint_32>(pixels.cols), static_cast<png_uint_32>(pixels.rows),
                     pixels.depth() == CV_16U ? 16 : 8,
                     types.at(static_cast<std::size_t>(pixels.channels() - 1)), PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png, info);
        png_set_bgr(png);
        if (std::endian::native == std::endian::little) png_set_swap(png);
        for (int y = 0; y < pixels.rows; ++y) png_write_row(png, pixels.ptr(y));
        png_write_end(png, nullptr);
    });
    return file;
}

}  // namespace oresight
