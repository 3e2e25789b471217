#include "service/codec/image_header.hpp"

#include <algorithm>
#include <cctype>

#include "service/base/error.hpp"
#include "service/base/text.hpp"
#include "service/codec/tiff.hpp"

namespace oresight {
namespace {

using namespace std::string_view_literals;

std::string_view field(std::string_view bytes, std::size_t offset, std::size_t count) {
    if (offset + count > bytes.size()) {
        throw FrameError(FaultCode::unreadable, "the file ends within its header");
    }
    return bytes.substr(offset, count);
}

std::uint32_t big_endian(std::string_view bytes, std::size_t offset, std::size_t count) {
    std::uint32_t number = 0;
    for (const std::uint8_t byte : bytes_of(field(bytes, offset, count))) number = number << 8U | byte;
    return number;
}

std::uint32_t little_endian(std::string_view bytes, std::size_t offset, std::size_t count) {
    return __builtin_bswap32(big_endian(bytes, offset, count)) >> (32 - 8 * count);
}

/// Cameras save grey and Bayer frames with a palette in which each index is its own grey.
bool is_grey_ramp(std::string_view palette, std::size_t entry_bytes) {
    for (std::size_t index = 0; index < 256; ++index) {
        if (palette.size() < (index + 1) * entry_bytes) return index > 0;
        if (little_endian(palette, index * entry_bytes, 3) != index * 0x010101) return false;
    }
    return true;
}

void require_readable_bmp(std::string_view start, std::size_t info_bytes, std::uint32_t bits,
                          std::uint32_t compression) {
    constexpr std::uint32_t channel_masks = 3;
    if (bits == 16) throw FrameError(FaultCode::unsupported, "a BMP with 16 bits a pixel; save it with 24");
    if (compression == channel_masks && bits == 32 &&
        field(start, 54, 12) != "\0\0\xff\0\0\xff\0\0\xff\0\0\0"sv) {
        throw FrameError(FaultCode::unsupported,
                         "a BMP with unusual channel masks; save it with 24 bits a pixel");
    }
    // Its pixels mean other colours than those that they hold.
    if (const auto space = info_bytes >= 124 ? field(start, 70, 4) : ""; space == "DEBM" || space == "KNIL") {
        throw FrameError(FaultCode::unsupported, "a BMP with a colour profile; save it without one");
    }
    if (info_bytes >= 40 && bits <= 8 && little_endian(start, 46, 4) > 256) {
        throw FrameError(FaultCode::unsupported, "a BMP with more than 256 colours in its palette");
    }
    const bool is_known = compression == 0   ? bits == 1 || bits == 4 || bits == 8 || bits == 24 || bits == 32
                          : compression == 1 ? bits == 8
                          : compression == 2 ? bits == 4
                                             : compression == channel_masks && bits == 32;
    if (!is_known) {
        throw FrameError(FaultCode::unsupported, "a BMP with {} bits a pixel and compression {}", bits,
                         compression);
    }
}

ImageHeader bmp_header(const ImageBytes& bytes, std::string_view start) {
    const std::size_t first_byte = little_endian(start, 10, 4);
    const std::size_t info_bytes = little_endian(start, 14, 4);
    const bool is_os2 = info_bytes == 12;
    if (!is_os2 && info_bytes < 40) {
        throw FrameError(FaultCode::unsupported, "a BMP with a {}-byte header", info_bytes);
    }
    if (first_byte < 14 + info_bytes) {
        throw FrameError(FaultCode::unreadable, "the BMP's pixels overlap its header");
    }
    const std::int64_t width = static_cast<std::int32_t>(little_endian(start, 18, is_os2 ? 2 : 4));
    const std::int64_t height =
        static_cast<std::int32_t>(is_os2 ? little_endian(start, 20, 2) : little_endian(start, 22, 4));
    const std::uint32_t bits = little_endian(start, is_os2 ? 24 : 28, 2);
    const std::uint32_t compression = is_os2 ? 0 : little_endian(start, 30, 4);

    ImageHeader header{ImageFormat::bmp, checked_frame_size(width, std::abs(height))};
    require_readable_bmp(start, info_bytes, bits, compression);
    const std::size_t stride = divide_up<std::size_t>(static_cast<std::size_t>(width) * bits, 32) * 4;
    const bool is_run_length_coded = compression == 1 || compression == 2;
    const std::size_t pixel_bytes = is_run_length_coded
                                        ? little_endian(start, 34, 4)
                                        : stride * static_cast<std::size_t>(header.size.height);
    header.is_whole = first_byte + pixel_bytes <= bytes.size();
    header.is_run_length_coded = is_run_length_coded;
    if (bits == 32 && compression != 0 && info_bytes >= 56 && little_endian(start, 66, 4) != 0) {
        header.first_alpha_byte = first_byte + 3;
    }
    if (bits == 8) {
        const std::size_t palette_bytes = std::min<std::size_t>(first_byte - 14 - info_bytes, 1024);
        header.is_single_channel = is_grey_ramp(bytes.slice(14 + info_bytes, palette_bytes), is_os2 ? 3 : 4);
    }
    if (bits == 24 || (header.is_single_channel && !is_run_length_coded)) {
        header.plain_rows = {first_byte, stride, height > 0, ChannelOrder::bgr};
    }
    return header;
}

/// Some cameras pad a file to a block, so the last marker need not be the last bytes.
std::string tail_of(const ImageBytes& bytes) {
    const std::size_t count = std::min<std::size_t>(bytes.size(), 4096);
    return bytes.slice(bytes.size() - count, count);
}

ImageHeader png_header(const ImageBytes& bytes, std::string_view start) {
    constexpr std::uint32_t has_colour = 2;
    constexpr std::size_t best_deflate_ratio = 1032;
    const Size size = checked_frame_size(big_endian(start, 16, 4), big_endian(start, 20, 4));
    const std::uint32_t bits = big_endian(start, 24, 1);
    if (size.pixels() * bits / 8 / best_deflate_ratio > bytes.size()) {
        throw FrameError(FaultCode::unreadable, "{} bytes cannot hold a PNG of {}", bytes.size(),
                         to_string(size));
    }
    return {.format = ImageFormat::png,
            .size = size,
            .is_single_channel = (big_endian(start, 25, 1) & has_colour) == 0,
            .has_16_bits = bits == 16,
            .is_whole = tail_of(bytes).find("IEND\xae\x42\x60\x82") != std::string::npos};
}

ImageHeader jpeg_header(const ImageBytes& bytes) {
    std::size_t offset = 2;
    for (int segments = 0; segments < 4096; ++segments) {
        const std::string segment = bytes.slice(offset, 10);
        const std::uint32_t marker = big_endian(segment, 0, 2);
        if (marker < 0xff00) break;
        const bool starts_frame =
            marker >> 4U == 0xffc && marker != 0xffc4 && marker != 0xffc8 && marker != 0xffcc;
        if (!starts_frame) {
            offset += marker == 0xffff ? 1 : 2 + big_endian(segment, 2, 2);
            continue;
        }
        const std::uint32_t bits = big_endian(segment, 4, 1);
        const std::uint32_t channels = big_endian(segment, 9, 1);
        if (bits != 8 || (channels != 1 && channels != 3)) {
            throw FrameError(FaultCode::unsupported, "a JPEG with {} channels of {} bits", channels, bits);
        }
        return {.format = ImageFormat::jpeg,
                .size = checked_frame_size(big_endian(segment, 7, 2), big_endian(segment, 5, 2)),
                .is_single_channel = channels == 1,
                .is_whole = tail_of(bytes).find("\xff\xd9") != std::string::npos};
    }
    throw FrameError(FaultCode::unreadable, "the JPEG's header is damaged");
}

std::int64_t next_ppm_number(std::string_view start, std::size_t& offset) {
    while (true) {
        const char letter = field(start, offset, 1).front();
        if (letter != '#' && std::isspace(static_cast<unsigned char>(letter)) == 0) break;
        offset = letter == '#' ? std::min(start.find_first_of("\r\n", offset), start.size()) : offset + 1;
    }
    const std::size_t first =
        std::exchange(offset, std::min(start.find_first_not_of("0123456789", offset), start.size()));
    const auto number = parse_number<std::int64_t>(start.substr(first, offset - first));
    if (!number) throw FrameError(FaultCode::unreadable, "the PPM's header is damaged");
    return *number;
}

ImageHeader ppm_header(const ImageBytes& bytes, std::string_view start) {
    std::size_t offset = 2;
    const std::int64_t width = next_ppm_number(start, offset);
    const std::int64_t height = next_ppm_number(start, offset);
    const std::int64_t largest = next_ppm_number(start, offset);
    ImageHeader header{.format = ImageFormat::ppm,
                       .size = checked_frame_size(width, height),
                       .is_single_channel = start[1] == '2' || start[1] == '5',
                       .has_16_bits = largest > 255};
    if (largest < 255) {
        throw FrameError(FaultCode::unsupported, "a PPM whose values end at {}, not 255", largest);
    }
    if (start[1] < '5') {  // written as text, with at least a digit and a blank for each value
        header.is_whole = 2 * header.size.pixels() * (header.is_single_channel ? 1 : 3) <= bytes.size();
        return header;
    }

    const auto stride =
        static_cast<std::size_t>(width * (header.is_single_channel ? 1 : 3) * (header.has_16_bits ? 2 : 1));
    const std::size_t end = offset + 1 + stride * static_cast<std::size_t>(height);
    header.is_whole = end <= bytes.size();
    if (start.substr(offset).starts_with("\r\n") && end < bytes.size()) {
        throw FrameError(FaultCode::unreadable,
                         "the PPM's header ends with CR LF, which would shift every colour");
    }
    if (!header.has_16_bits) header.plain_rows = {offset + 1, stride, false, ChannelOrder::rgb};
    return header;
}

}  // namespace

std::size_t ImageBytes::read(std::size_t offset, std::span<std::uint8_t> into) const {
    if (offset >= size_) return 0;
    into = into.first(std::min(into.size(), size_ - offset));
    if (file_ != nullptr) return read_frame_bytes(*file_, offset, into);
    std::ranges::copy(memory_.subspan(offset, into.size()), into.begin());
    return into.size();
}

std::string ImageBytes::slice(std::size_t offset, std::size_t count) const {
    std::string part(count, '\0');
    part.resize(read(offset, {reinterpret_cast<std::uint8_t*>(part.data()), count}));
    return part;
}

ImageView PlainRows::view(const std::uint8_t* file, Size size) const {
    const ImageView stored{file + first_byte, static_cast<std::ptrdiff_t>(stride), size, order};
    return is_bottom_up ? stored.upside_down() : stored;
}

Size checked_frame_size(std::int64_t width, std::int64_t height) {
    if (width > max_frame_side || height > max_frame_side) {
        throw FrameError(FaultCode::too_large, "{}x{} pixels, and the limit is {} a side", width, height,
                         max_frame_side);
    }
    if (width < 1 || height < 1) {
        throw FrameError(FaultCode::unreadable, "it claims {}x{} pixels", width, height);
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

ImageHeader read_header(const ImageBytes& bytes) {
    const std::string start = bytes.slice(0, 2048);
    const auto starts_with = [&](auto... signatures) { return (start.starts_with(signatures) || ...); };
    if (starts_with("BM")) return bmp_header(bytes, start);
    if (starts_with("\x89PNG\r\n\x1a\n")) return png_header(bytes, start);
    if (starts_with("\xff\xd8")) return jpeg_header(bytes);
    if (starts_with("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return tiff_header(bytes);
    if (starts_with("P2", "P3", "P5", "P6")) return ppm_header(bytes, start);
    if (start.empty()) throw FrameError(FaultCode::unreadable, "the file is empty");
    if (starts_with("RIFF", "GIF8", "P1", "P4", "P7", "\0\0\0\x0cjP"sv)) {
        throw FrameError(FaultCode::unsupported, "only BMP, PNG, JPEG, TIFF and PPM are read");
    }
    throw FrameError(FaultCode::unreadable, "not a BMP, PNG, JPEG, TIFF or PPM picture");
}

}  // namespace oresight
