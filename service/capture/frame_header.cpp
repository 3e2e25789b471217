#include "service/capture/frame_header.hpp"

#include "service/codec/image_header.hpp"

namespace oresight {

void FrameHeader::require_legible() const {
    const FrameHeader usual;
    if (magic != usual.magic)
        throw Error("a frame must start with ORSF; was the last payload's length wrong?");
    if (version != usual.version)
        throw Error("the version is {}, and only {} is known", version, usual.version);
    if (side > 1) throw Error("the side is {}; 0 is the front and 1 the back", side);
}

Payload FrameHeader::checked_layout() const {
    if (format > PayloadFormat::bayer_bg8)
        throw FrameError(FaultCode::unsupported, "the format is {}, and 0 to 6 are known",
                         static_cast<int>(format));
    if ((flags & ~asks_for_result) != 0)
        throw FrameError(FaultCode::unsupported, "the flags are {}, and only bit 0 is known", flags);
    if (payload_bytes > max_payload_bytes) {
        throw FrameError(FaultCode::too_large, "the payload has {} bytes, and the limit is {}", payload_bytes,
                         max_payload_bytes);
    }
    if (format == PayloadFormat::image_file) return {.format = format};

    const Size size = checked_frame_size(width, height);
    const std::size_t tight = std::size_t{width} * (format < PayloadFormat::image_file ? bytes_per_pixel : 1);
    const std::size_t stride = row_bytes == 0 ? tight : row_bytes;
    if (stride < tight)
        throw FrameError(FaultCode::wrong_size, "{} bytes a row cannot hold {} pixels", row_bytes, width);
    // The last row need not have its padding.
    if (payload_bytes > stride * height || payload_bytes < stride * (height - 1) + tight) {
        throw FrameError(FaultCode::wrong_size, "the payload has {} bytes, and {} rows of {} bytes make {}",
                         payload_bytes, height, stride, stride * height);
    }
    return {.format = format, .size = size, .stride = stride};
}

}  // namespace oresight
