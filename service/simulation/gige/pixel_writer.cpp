#include "service/simulation/gige/pixel_writer.hpp"

#include <algorithm>

namespace oresight {

std::vector<CameraFormat> camera_formats() {
    return {{"BGR8", 0x02180015, "BGR"},
            {"RGB8", 0x02180014, "RGB"},
            {"Mono8", 0x01080001, "G"},
            {"BayerGR8", 0x01080008, "GRBG"},
            {"BayerRG8", 0x01080009, "RGGB"},
            {"BayerGB8", 0x0108000a, "GBRG"},
            {"BayerBG8", 0x0108000b, "BGGR"},
            {"RGB12", 0x0230001a, "RGB", 12},
            {"Mono10", 0x01100003, "G", 10},
            {"Mono12Packed", 0x010c0006, "G", 12},
            {"BayerRG10", 0x0110000d, "RGGB", 10},
            {"BayerRG12", 0x01100011, "RGGB", 12},
            {"BayerRG10p", 0x010a0058, "RGGB", 10},
            {"BayerRG12p", 0x010c0059, "RGGB", 12},
            {"BayerRG10Packed", 0x010c0027, "RGGB", 10},
            {"BayerRG12Packed", 0x010c002b, "RGGB", 12}};
}

void write_pixels(Bytes bgr, Size size, const CameraFormat& format, std::span<std::uint8_t> into) {
    if (format.name == "BGR8") {
        std::ranges::copy(bgr, into.begin());
        return;
    }
    const std::size_t samples = format.channels.size() == 3 ? 3 : 1;
    const std::size_t stored_bits = (format.code >> 16U & 0xffU) / samples;
    const auto low_bits = static_cast<unsigned>(format.bits - 8);
    const bool is_in_pairs = format.name.ends_with("Packed");
    std::array<std::size_t, 4> offsets{};
    std::ranges::transform(format.channels, offsets.begin(),
                           [](char channel) { return std::string_view("BGR").find(channel); });

    std::ranges::fill(into, 0);
    std::size_t index = 0;
    const auto put = [&](unsigned level) {
        const unsigned low = (level * 7 + 5) & ((1U << low_bits) - 1);
        unsigned bits = level << low_bits | low;
        // Of two samples in three bytes, the first has its top eight bits first, and the second last.
        if (is_in_pairs) bits = index % 2 == 0 ? level | low << 8U : level << 4U | low;
        const std::size_t first_bit = index++ * stored_bits;
        bits <<= first_bit % 8;
        for (std::size_t byte = first_bit / 8; bits != 0; bits >>= 8U) {
            into[byte++] |= static_cast<std::uint8_t>(bits);
        }
    };
    const std::uint8_t* pixel = bgr.data();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x, pixel += bytes_per_pixel) {
            const auto first = static_cast<std::size_t>(format.channels.size() == 4 ? y % 2 * 2 + x % 2 : 0);
            for (std::size_t sample = 0; sample < samples; ++sample) put(pixel[offsets[first + sample]]);
        }
    }
}

}  // namespace oresight
