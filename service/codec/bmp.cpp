#include <boost/endian/conversion.hpp>

#include "service/codec/formats.hpp"

namespace oresight {
namespace {

enum class Compression : std::uint32_t { none, runs_of_8_bits, runs_of_4_bits, channel_masks };

constexpr std::size_t file_header_bytes = 14;
constexpr std::size_t usual_info_bytes = 40;

std::size_t stride_of(int width, unsigned bits) {
    return divide_up<std::size_t>(static_cast<std::size_t>(width) * bits, 32) * 4;
}

/// The index at a place in a row of 1, 2, 4 or 8 bits a pixel.
std::uint8_t index_at(const std::uint8_t* row, std::size_t place, unsigned bits) {
    const std::size_t bit = place * bits;
    return static_cast<std::uint8_t>(row[bit / 8] >> (8 - bits - bit % 8) & ((1U << bits) - 1));
}

class BmpFile {
public:
    explicit BmpFile(const ImageBytes& bytes)
        : bytes_(bytes),
          start_(bytes.slice(0, 128)),
          first_byte_(number(10)),
          info_bytes_(number(14)),
          is_os2_(info_bytes_ == 12),
          bits_(number(is_os2_ ? 24 : 28, 2)),
          compression_(is_os2_ ? Compression::none : Compression{number(30)}) {
        if (!is_os2_ && info_bytes_ < usual_info_bytes) {
            throw FrameError(FaultCode::unsupported, "a BMP with a {}-byte header", info_bytes_);
        }
        if (first_byte_ < file_header_bytes + info_bytes_) {
            throw FrameError(FaultCode::unreadable, "the BMP's pixels overlap its header");
        }
        const std::int64_t height = static_cast<std::int32_t>(is_os2_ ? number(20, 2) : number(22));
        size_ = checked_frame_size(static_cast<std::int32_t>(number(18, is_os2_ ? 2 : 4)), std::abs(height));
        is_bottom_up_ = height > 0;
        stride_ = stride_of(size_.width, bits_);
        require_readable();
        if (compression_ == Compression::channel_masks) read_masks();
        if (bits_ <= 8) read_palette();
    }

    [[nodiscard]] ImageHeader header() const {
        const std::size_t pixel_bytes =
            has_runs() ? number(34) : stride_ * static_cast<std::size_t>(size_.height);
        ImageHeader header{.format = ImageFormat::bmp,
                           .size = size_,
                           .is_single_channel = bits_ == 8 && is_grey_ramp(palette_),
                           .is_whole = first_byte_ + pixel_bytes <= bytes_.size()};
        if (bits_ == 24 && has_usual_masks()) header.plain_rows = {first_byte_, stride_, is_bottom_up_};
        if (header.is_single_channel && palette_.size() == 256 && !has_runs()) {
            header.single_rows = {first_byte_, stride_, is_bottom_up_};
        }
        return header;
    }

    [[nodiscard]] Samples read(Bytes file, const Allocate& allocate) const {
        const Bytes data = file.subspan(first_byte_);
        Samples samples =
            Samples::make(size_, CV_8UC(bits_ <= 8 ? 1 : static_cast<int>(bits_ / 8)), allocate);
        if (has_runs()) {
            read_runs(data, samples.pixels);
        } else {
            read_rows(data, samples.pixels);
        }
        if (bits_ <= 8) return looked_up(samples, palette_, allocate);
        if (has_alpha_mask_) require_even_alpha(samples.pixels);
        return samples;
    }

private:
    [[nodiscard]] std::uint32_t number(std::size_t offset, std::size_t count = 4) const {
        if (offset + count > start_.size()) throw ends_within_header();
        const std::uint8_t* first = &bytes_of(start_)[offset];
        return count == 2 ? boost::endian::load_little_u16(first) : boost::endian::load_little_u32(first);
    }

    [[nodiscard]] bool has_runs() const {
        return compression_ == Compression::runs_of_8_bits || compression_ == Compression::runs_of_4_bits;
    }

    [[nodiscard]] bool has_usual_masks() const { return std::ranges::is_sorted(byte_of_channel_); }

    void require_readable() const {
        if (bits_ == 16) {
            throw FrameError(FaultCode::unsupported, "a BMP with 16 bits a pixel; save it with 24");
        }
        // Its pixels mean other colours than those that they hold. The numbers spell MBED and LINK.
        if (info_bytes_ >= 124 && (number(70) == 0x4d424544 || number(70) == 0x4c494e4b)) {
            throw FrameError(FaultCode::unsupported, "a BMP with a colour profile; save it without one");
        }
        const bool has_colours = bits_ == 24 || bits_ == 32;
        const bool is_known = compression_ == Compression::none ? has_colours || (bits_ > 0 && 8 % bits_ == 0)
                              : compression_ == Compression::runs_of_8_bits ? bits_ == 8
                              : compression_ == Compression::runs_of_4_bits
                                  ? bits_ == 4
                                  : compression_ == Compression::channel_masks && has_colours;
        if (!is_known) {
            throw FrameError(FaultCode::unsupported, "a BMP with {} bits a pixel and compression {}", bits_,
                             static_cast<std::uint32_t>(compression_));
        }
    }

    void read_masks() {
        std::vector<int> unused{0, 1, 2, 3};
        unused.resize(bits_ / 8);
        for (std::size_t channel = 0; channel < 3; ++channel) {
            const std::uint32_t mask = number(62 - 4 * channel);  // the file lists red first
            const int byte = std::countr_zero(mask) / 8;
            if (std::erase(unused, byte) == 0 || mask != 0xffU << (8 * byte)) {
                throw FrameError(FaultCode::unsupported,
                                 "a BMP with unusual channel masks; save it with 24 bits a pixel");
            }
            byte_of_channel_.at(channel) = byte;
        }
        if (unused.empty()) return;
        byte_of_channel_.back() = unused.front();
        has_alpha_mask_ = info_bytes_ >= 56 && number(66) != 0;
    }

    void read_palette() {
        const std::size_t stated = is_os2_ ? 0 : number(46);
        if (stated > 256) {
            throw FrameError(FaultCode::unsupported, "a BMP with more than 256 colours in its palette");
        }
        const std::size_t first = file_header_bytes + info_bytes_;
        const std::size_t step = is_os2_ ? 3 : 4;
        const std::string stored =
            bytes_.slice(first, std::min(first_byte_ - first, step * (stated > 0 ? stated : 1U << bits_)));
        for (Bytes rest = bytes_of(stored); rest.size() >= step; rest = rest.subspan(step)) {
            palette_.emplace_back(rest[0], rest[1], rest[2], 255);
        }
    }

    [[nodiscard]] std::uint8_t* row_of(cv::Mat& pixels, int stored_row) const {
        return pixels.ptr(is_bottom_up_ ? size_.height - 1 - stored_row : stored_row);
    }

    void read_rows(Bytes data, cv::Mat& pixels) const {
        const std::size_t row_bytes = pixels.step[0];
        const std::size_t channels = pixels.elemSize();
        for (int y = 0; y < size_.height; ++y) {
            const std::uint8_t* from = &data[static_cast<std::size_t>(y) * stride_];
            std::uint8_t* into = row_of(pixels, y);
            if (bits_ < 8) {
                for (std::size_t x = 0; x < row_bytes; ++x) into[x] = index_at(from, x, bits_);
            } else if (has_usual_masks()) {
                std::copy_n(from, row_bytes, into);
            } else {
                for (std::size_t channel = 0; channel < channels; ++channel) {
                    const std::uint8_t* source = from + byte_of_channel_.at(channel);
                    for (std::size_t at = 0; at < row_bytes; at += channels) into[at + channel] = source[at];
                }
            }
        }
    }

    /// Pixels that the runs skip have the palette's first colour.
    void read_runs(Bytes data, cv::Mat& indices) const {
        enum Escape : std::uint8_t { end_of_row, end_of_picture, skip };
        const auto require = [](bool holds) {
            if (!holds) {
                throw FrameError(FaultCode::unreadable, "a BMP whose run lengths are damaged or cut short");
            }
        };
        const auto take = [&](std::size_t count) {
            require(count <= data.size());
            return std::exchange(data, data.subspan(count)).first(count);
        };
        const auto width = static_cast<std::size_t>(size_.width);
        indices = 0;
        std::size_t x = 0;
        int y = 0;
        const auto put = [&](std::size_t count, Bytes source) {
            require(x + count <= width);
            std::uint8_t* into = row_of(indices, y) + std::exchange(x, x + count);
            const std::size_t period = source.size() * 8 / bits_;
            for (std::size_t at = 0; at < count; ++at) into[at] = index_at(source.data(), at % period, bits_);
        };
        while (y < size_.height - 1 || (y < size_.height && x < width)) {
            const Bytes code = take(2);
            if (code[0] > 0) {
                put(code[0], code.last(1));
            } else if (code[1] == end_of_row) {
                x = 0;
                ++y;
            } else if (code[1] == end_of_picture) {
                return;
            } else if (code[1] == skip) {
                const Bytes distance = take(2);
                x += distance[0];
                y += distance[1];
            } else {
                put(code[1], take(2 * divide_up<std::size_t>(std::size_t{code[1]} * bits_, 16)));
            }
        }
    }

    /// Cameras leave an unused alpha channel at one value.
    static void require_even_alpha(const cv::Mat4b& pixels) {
        const std::span all_pixels(pixels[0], pixels.total());
        if (std::ranges::any_of(all_pixels,
                                [&](const cv::Vec4b& pixel) { return pixel[3] != all_pixels[0][3]; })) {
            throw FrameError(FaultCode::unsupported, "a BMP with transparent pixels; flatten it");
        }
    }

    const ImageBytes& bytes_;
    std::string start_;
    std::size_t first_byte_;
    std::size_t info_bytes_;
    bool is_os2_;
    unsigned bits_;
    Compression compression_;
    Size size_;
    bool is_bottom_up_ = true;
    std::size_t stride_ = 0;
    /// Where blue, green, red and alpha lie in a pixel.
    std::array<int, 4> byte_of_channel_{0, 1, 2, 3};
    bool has_alpha_mask_ = false;
    Palette palette_;
};

}  // namespace

ImageHeader bmp_header(const ImageBytes& bytes) {
    return BmpFile(bytes).header();
}

Samples read_bmp(Bytes file, const Allocate& allocate) {
    const ImageBytes bytes(file);
    return BmpFile(bytes).read(file, allocate);
}

std::string write_bmp(const cv::Mat& pixels) {
    CV_Assert(pixels.depth() == CV_8U);
    const auto bits = static_cast<unsigned>(8 * pixels.channels());
    const std::size_t stride = stride_of(pixels.cols, bits);
    const auto width = static_cast<std::size_t>(pixels.cols);
    const auto height = static_cast<std::size_t>(pixels.rows);
    const std::size_t greys = bits == 8 ? 256 : 0;
    const std::size_t first_byte = file_header_bytes + usual_info_bytes + 4 * greys;
    const std::size_t size = first_byte + stride * height;

    std::string file = "BM";
    file.reserve(size);
    const auto append = [&](std::size_t number) {
        for (unsigned byte = 0; byte < 4; ++byte) file += static_cast<char>(number >> (8 * byte));
    };
    const std::size_t planes_and_bits = 1 | bits << 16U;
    for (const std::size_t field :
         std::array<std::size_t, 13>{size, 0, first_byte, usual_info_bytes, width, height, planes_and_bits}) {
        append(field);
    }
    for (std::size_t level = 0; level < greys; ++level) append(level * 0x010101);
    const std::size_t row_bytes = width * pixels.elemSize();
    for (int y = pixels.rows - 1; y >= 0; --y) {
        file.append(pixels.ptr<char>(y), row_bytes).append(stride - row_bytes, '\0');
    }
    return file;
}

}  // namespace oresight
