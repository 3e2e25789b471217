#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "service/base/time.hpp"
#include "service/net/address.hpp"

namespace oresight {

inline constexpr std::chrono::seconds idle_before_eviction(10);

/// Why a port that has `clients` cannot keep one more that it has just accepted, or nothing where it can.
std::optional<std::string> why_full(const PortSettings& port, std::size_t clients);

/// On a full port, closes the client that has been idle longest, so that connections that were left open lock
/// out no camera or PLC that reconnects. Returns why the port is busy, where none has been idle long enough.
template <std::ranges::sized_range Clients, typename IdleFor, typename Close>
std::optional<std::string> make_room(const PortSettings& port, Clients& clients, IdleFor idle_for,
                                     Close close) {
    auto cause = why_full(port, clients.size());
    if (!cause) return std::nullopt;
    const auto idlest = std::ranges::max_element(clients, {}, idle_for);
    if (idlest == clients.end() || std::invoke(idle_for, *idlest) < idle_before_eviction) return cause;
    close(idlest);
    return std::nullopt;
}

}  // namespace oresight
