#include "service/codec/plain_png.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <boost/endian/conversion.hpp>
#include <cstring>

namespace oresight {
namespace {

/// Joins the data of the IDAT chunks, which must follow one another up to the end.
std::optional<Bytes> compressed_rows(Bytes file, std::uint8_t* into) {
    constexpr std::size_t signature_bytes = 8;
    constexpr std::size_t frame_bytes = 12;  // a chunk's length, name and checksum
    std::size_t joined = 0;
    for (Bytes rest = file.subspan(signature_bytes); rest.size() >= frame_bytes;) {
        const std::size_t length = boost::endian::load_big_u32(rest.data());
        if (length > rest.size() - frame_bytes) break;
        const Bytes named = rest.subspan(4, 4 + length);
        if (crc32_gzip_refl(0, named.data(), named.size()) !=
            boost::endian::load_big_u32(&rest[8 + length])) {
            break;
        }
        const std::string_view name = text_of(named.first(4));
        if (name == "IEND") return Bytes(into, joined);
        if (name != "IDAT" && joined > 0) break;
        if (name == "IDAT") std::memcpy(into + std::exchange(joined, joined + length), &rest[8], length);
        rest = rest.subspan(frame_bytes + length);
    }
    return std::nullopt;
}

/// Whether the whole stream gives just as many bytes.
bool inflates_to(Bytes compressed, std::span<std::uint8_t> into) {
    const auto state = std::make_unique_for_overwrite<inflate_state>();
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_ZLIB;
    state->next_in = const_cast<std::uint8_t*>(compressed.data());
    state->avail_in = static_cast<std::uint32_t>(compressed.size());
    state->next_out = into.data();
    state->avail_out = static_cast<std::uint32_t>(into.size());
    return isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK && state->avail_in == 0 &&
           state->avail_out == 0;
}

/// A pixel's channels, side by side in a register.
using Lanes [[gnu::vector_size(8)]] = std::int16_t;
using Quad [[gnu::vector_size(4)]] = std::uint8_t;

Lanes paeth(Lanes left, Lanes up, Lanes corner) {
    const auto distance = [](Lanes difference) {
        return difference > -difference ? difference : -difference;
    };
    const Lanes from_left = distance(up - corner);
    const Lanes from_up = distance(left - corner);
    const Lanes from_corner = distance(left + up - corner - corner);
    const Lanes nearer_of_others = from_up < from_corner ? from_up : from_corner;
    return from_left <= nearer_of_others ? left : from_up <= from_corner ? up : corner;
}

/// It reads up to three bytes past both rows.
template <std::size_t Channels, typename Predict>
void add_predictions(const std::uint8_t* filtered, const std::uint8_t* above, std::span<std::uint8_t> row,
                     Predict predict) {
    const auto load = [](const std::uint8_t* bytes) {
        Quad quad;
        std::memcpy(&quad, bytes, sizeof quad);
        return __builtin_convertvector(quad, Lanes);
    };
    Lanes left{};
    Lanes corner{};
    for (std::size_t at = 0; at < row.size(); at += Channels) {
        const Lanes up = load(above + at);
        left = (load(filtered + at) + predict(left, up, corner)) & 255;
        corner = up;
        const Quad pixel = __builtin_convertvector(left, Quad);
        std::memcpy(&row[at], &pixel, Channels);
    }
}

using Block [[gnu::vector_size(16)]] = std::uint8_t;

/// Each byte moves up by so many places, or down, and zeros fill the rest.
template <int Places>
Block moved(Block block) {
    return [block]<int... Place>(std::integer_sequence<int, Place...>) {
        constexpr int size = sizeof(Block);
        return __builtin_shufflevector(Block{}, block, ((size + Place - Places) % (2 * size))...);
    }(std::make_integer_sequence<int, sizeof(Block)>());
}

/// OpenCV writes every row so. The running sums of a block's pixels take a few steps, each twice as far.
template <int Channels>
void add_left(const std::uint8_t* filtered, std::span<std::uint8_t> row) {
    constexpr int whole = sizeof(Block) / Channels * Channels;
    std::size_t at = 0;
    for (Block left{}; at + sizeof(Block) <= row.size(); at += whole) {
        Block sums;
        std::memcpy(&sums, filtered + at, sizeof sums);
        sums += left;
        sums += moved<Channels>(sums);
        sums += moved<2 * Channels>(sums);
        sums += moved<4 * Channels>(sums);
        if constexpr (Channels == 1) sums += moved<8>(sums);
        std::memcpy(&row[at], &sums, sizeof sums);
        left = moved<Channels - int{sizeof(Block)}>(moved<int{sizeof(Block)} - whole>(sums));
    }
    for (; at < row.size(); ++at) {
        row[at] = static_cast<std::uint8_t>(filtered[at] + (at < Channels ? 0 : row[at - Channels]));
    }
}

/// False for a filter that PNG does not have.
template <std::size_t Channels>
bool unfilter(const std::uint8_t* line, const std::uint8_t* above, std::span<std::uint8_t> row) {
    const auto add = [&](auto predict) { add_predictions<Channels>(line + 1, above, row, predict); };
    switch (line[0]) {
        case 0: std::memmove(row.data(), line + 1, row.size()); return true;
        case 1: add_left<Channels>(line + 1, row); return true;
        case 2:
            std::transform(above, above + row.size(), line + 1, row.begin(), std::plus<std::uint8_t>());
            return true;
        case 3: add([](Lanes left, Lanes up, Lanes /*corner*/) { return (left + up) >> 1; }); return true;
        case 4: add([](Lanes left, Lanes up, Lanes corner) { return paeth(left, up, corner); }); return true;
        default: return false;
    }
}

}  // namespace

// The rows are inflated into the end of their own buffer, and each moves up as its filter is undone.
std::optional<Samples> read_plain_png(Bytes file, Size size, int channels, const Allocate& allocate) {
    const HostMemory joined = allocate(file.size());
    const auto compressed = compressed_rows(file, joined.get());
    if (!compressed) return std::nullopt;

    constexpr std::size_t gap = 64;
    const auto height = static_cast<std::size_t>(size.height);
    const std::size_t row_bytes = static_cast<std::size_t>(size.width) * static_cast<std::size_t>(channels);
    const std::size_t line_bytes = row_bytes + 1;
    const HostMemory memory = allocate(gap + height * line_bytes + sizeof(Quad));
    std::uint8_t* lines = memory.get() + gap;
    if (!inflates_to(*compressed, {lines, height * line_bytes})) return std::nullopt;
    const std::vector<std::uint8_t> zeros(row_bytes + sizeof(Quad));
    for (std::size_t y = 0; y < height; ++y) {
        const std::span row(memory.get() + y * row_bytes, row_bytes);
        if (!(channels == 1 ? unfilter<1> : unfilter<3>)(lines + y * line_bytes,
                                                         y == 0 ? zeros.data() : row.data() - row_bytes,
                                                         row)) {
            return std::nullopt;
        }
    }
    return Samples{memory, cv::Mat(size.height, size.width, CV_8UC(channels), memory.get()),
                   ChannelOrder::rgb};
}

}  // namespace oresight
