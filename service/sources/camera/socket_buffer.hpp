#pragma once

#include <algorithm>
#include <fstream>

#include "service/base/files.hpp"

namespace oresight {

/// Holds a quarter of a second of a gigabit link, for when the receiving thread has to wait for a core.
inline constexpr std::size_t wanted_socket_buffer_bytes = 32 * megabyte;

/// As much of that as the system allows.
inline std::size_t socket_buffer_bytes() {
    std::size_t allowed = wanted_socket_buffer_bytes;
    std::ifstream("/proc/sys/net/core/rmem_max") >> allowed;
    return std::min(allowed, wanted_socket_buffer_bytes);
}

}  // namespace oresight
