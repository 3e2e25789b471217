#pragma once

#include <cstdint>

#include "service/base/names.hpp"

namespace oresight {

/// What is counted on the link to a camera.
enum class LinkEvent { frames, torn_frames, lost_frames, lost_packets, resent_packets, underruns };
template <>
inline constexpr auto names_of<LinkEvent> =
    spelled("frames", "torn_frames", "lost_frames", "lost_packets", "resent_packets", "underruns");

using LinkCounts = Each<LinkEvent, std::uint64_t>;

struct LinkStatus {
    bool is_connected = false;
    /// Since the daemon's start.
    LinkCounts counts{};
};

}  // namespace oresight
