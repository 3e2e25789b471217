#include "service/sources/camera/pixel_format.hpp"

#include <algorithm>

#include "service/base/text.hpp"

namespace oresight {
namespace {

using Packing = PixelFormat::Packing;

void narrow_row(Bytes frame, std::size_t first_bit, PixelFormat format, std::span<std::uint8_t> row) {
    const auto bits = static_cast<std::size_t>(format.bits);
    const auto word_at = [bytes = frame.data()](std::size_t byte) -> unsigned {
        return unsigned{bytes[byte]} | unsigned{bytes[byte + 1]} << 8U;
    };
    const auto fill = [row](auto sample) {
        for (std::size_t index = 0; index < row.size(); ++index) {
            row[index] = static_cast<std::uint8_t>(sample(index));
        }
    };
    switch (format.packing) {
        case Packing::none:
            return fill([=](std::size_t index) {
                return std::min(word_at(first_bit / 8 + 2 * index) >> (bits - 8), 255U);
            });
        case Packing::tight:
            return fill([=](std::size_t index) {
                const std::size_t bit = first_bit + index * bits;
                return word_at(bit / 8) >> (bit % 8 + bits - 8);
            });
        case Packing::pairs:
            return fill([=](std::size_t index) { return frame[(first_bit + index * 12 + 4) / 8]; });
    }
}

}  // namespace

std::optional<PixelFormat> PixelFormat::named(const std::string& name) {
    using enum PayloadFormat;
    constexpr std::array<std::pair<std::string_view, PayloadFormat>, 7> kinds{{{"Mono", mono8},
                                                                               {"RGB", rgb8},
                                                                               {"BGR", bgr8},
                                                                               {"BayerRG", bayer_rg8},
                                                                               {"BayerGR", bayer_gr8},
                                                                               {"BayerGB", bayer_gb8},
                                                                               {"BayerBG", bayer_bg8}}};
    const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    const std::size_t rest = std::min(name.find_first_not_of("0123456789", digits), name.size());
    const auto* kind =
        std::ranges::find(kinds, name.substr(0, digits), [](const auto& one) { return one.first; });
    const int bits = parse_number<int>(name.substr(digits, rest - digits)).value_or(0);
    if (kind == kinds.end() || bits < 8 || bits > 16) return std::nullopt;

    PixelFormat format{kind->second, bits};
    const std::string suffix = name.substr(rest);
    // For colour, "Packed" is only an older way to say that the channels are not in planes.
    if (suffix.empty() || (suffix == "Packed" && format.samples_a_pixel() == 3)) return format;
    if ((bits != 10 && bits != 12) || (suffix != "p" && suffix != "Packed")) return std::nullopt;
    format.packing = suffix == "p" ? Packing::tight : Packing::pairs;
    return format;
}

std::size_t PixelFormat::stored_bits_a_sample() const {
    if (packing == Packing::none) return bits == 8 ? 8 : 16;
    return packing == Packing::pairs ? 12 : static_cast<std::size_t>(bits);
}

std::size_t PixelFormat::bits_a_row(int width, int padding) const {
    const std::size_t filled = static_cast<std::size_t>(width * samples_a_pixel()) * stored_bits_a_sample();
    return padding == 0 ? filled : 8 * ((filled + 7) / 8 + static_cast<std::size_t>(padding));
}

Payload to_8_bits(Payload payload, PixelFormat format, int padding, const Allocate& allocate) {
    const auto [width, height] = payload.size;
    const std::size_t row_bits = format.bits_a_row(width, padding);
    const std::size_t needed =
        (static_cast<std::size_t>(height - 1) * row_bits + format.bits_a_row(width, 0) + 7) / 8;
    if (payload.bytes.size() < needed) {
        throw FrameError(FaultCode::unreadable, "it has {} bytes, and {} needs {}", payload.bytes.size(),
                         to_string(payload.size), needed);
    }
    payload.format = format.narrow;
    payload.stride = row_bits / 8;
    if (format.bits == 8) return payload;

    const std::size_t stride =
        static_cast<std::size_t>(width) * static_cast<std::size_t>(format.samples_a_pixel());
    const auto rows = static_cast<std::size_t>(height);
    const HostMemory memory = allocate(stride * rows);
    const std::span narrow(memory.get(), stride * rows);
    for (std::size_t y = 0; y < rows; ++y) {
        narrow_row(payload.bytes, y * row_bits, format, narrow.subspan(y * stride, stride));
    }
    return {memory, narrow, format.narrow, payload.size, stride};
}

}  // namespace oresight
