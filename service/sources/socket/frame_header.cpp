#include "service/sources/socket/frame_header.hpp"

#include "service/codec/image_header.hpp"

namespace oresight {

void require_legible(const FrameHeader& header) {
    const FrameHeader usual;
    if (header.magic != usual.magic) {
        throw Error("a frame must start with ORSF; was the last payload's length wrong?");
    }
    if (header.version != usual.version && header.version != timed_version) {
        throw Error("the version is {}, and only 1 and 2 are known", header.version);
    }
    if (header.side > 1) throw Error("the side is {}; 0 is the front and 1 the back", header.side);
}

Payload checked_layout(const FrameHeader& header) {
    const auto format = static_cast<PayloadFormat>(header.format);
    const std::size_t bytes = header.payload_bytes;
    if (format > PayloadFormat::bayer_bg8) {
        throw FrameError(FaultCode::unsupported, "the format is {}, and 0 to 6 are known", header.format);
    }
    if ((header.flags & ~(FrameHeader::asks_for_result | FrameHeader::is_in_shared_buffer)) != 0) {
        throw FrameError(FaultCode::unsupported, "the flags are {}, and only bits 0 and 1 are known",
                         header.flags);
    }
    if (bytes > max_payload_bytes) {
        throw FrameError(FaultCode::too_large, "the payload has {} bytes, and the limit is {}", bytes,
                         max_payload_bytes);
    }
    if (format == PayloadFormat::image_file) return {.format = format};

    const Size size = checked_frame_size(header.width, header.height);
    const std::size_t tight =
        std::size_t{header.width} * (format < PayloadFormat::image_file ? bytes_per_pixel : 1);
    const std::size_t stride = header.row_bytes == 0 ? tight : header.row_bytes;
    if (stride < tight) {
        throw FrameError(FaultCode::wrong_size, "{} bytes a row cannot hold {} pixels", stride, size.width);
    }
    // The last row need not have its padding.
    if (bytes > stride * header.height || bytes < stride * (header.height - 1) + tight) {
        throw FrameError(FaultCode::wrong_size, "the payload has {} bytes, and {} rows of {} bytes make {}",
                         bytes, size.height, stride, stride * header.height);
    }
    return {.format = format, .size = size, .stride = stride};
}

FrameHeader header_for(std::uint64_t id, Side side, const Payload& payload) {
    return {.side = static_cast<std::uint8_t>(side),
            .format = static_cast<std::uint8_t>(payload.format),
            .id = id,
            .width = static_cast<std::uint32_t>(payload.size.width),
            .height = static_cast<std::uint32_t>(payload.size.height),
            .row_bytes = static_cast<std::uint32_t>(payload.stride),
            .payload_bytes = static_cast<std::uint32_t>(payload.bytes.size())};
}

}  // namespace oresight
