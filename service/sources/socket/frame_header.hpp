#pragma once

#include <bit>

#include "service/client/oresight_client.hpp"
#include "service/domain/frame.hpp"

namespace oresight {

using FrameHeader = client::Header;
static_assert(std::endian::native == std::endian::little);

/// The exposure time follows a header of this version.
inline constexpr std::uint8_t timed_version = 2;

/// Throws `Error` where this is not a header that names a frame, so that the stream is lost.
void require_legible(const FrameHeader& header);

/// The payload's shape, without its bytes. Throws `FrameError` where the fields contradict each other.
Payload checked_layout(const FrameHeader& header);

FrameHeader header_for(std::uint64_t id, Side side, const Payload& payload);

}  // namespace oresight
