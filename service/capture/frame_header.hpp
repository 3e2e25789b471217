#pragma once

#include <array>
#include <bit>

#include "service/core/frame.hpp"

namespace oresight {

/// The 32 bytes before each payload on a frame socket.
struct FrameHeader {
    static constexpr std::uint8_t asks_for_result = 1;

    std::array<char, 4> magic{'O', 'R', 'S', 'F'};
    std::uint8_t version = 1;
    std::uint8_t side = 0;
    PayloadFormat format = PayloadFormat::bgr8;
    std::uint8_t flags = 0;
    std::uint64_t id = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t row_bytes = 0;
    std::uint32_t payload_bytes = 0;

    /// Throws `Error` where this is not a header that names a frame, so that the stream is lost.
    void require_legible() const;
    /// The payload's shape, without its bytes. Throws `FrameError` where the fields contradict each other.
    [[nodiscard]] Payload checked_layout() const;

    [[nodiscard]] Bytes bytes() const { return {reinterpret_cast<const std::uint8_t*>(this), sizeof *this}; }
};

static_assert(sizeof(FrameHeader) == 32 && std::endian::native == std::endian::little);

}  // namespace oresight
