#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "service/base/files.hpp"

namespace oresight {

/// A TCP host and port, or a Unix socket.
struct Address {
    std::string host;
    std::uint16_t port = 0;
    Path socket_file;

    /// Takes "host:port", "[::1]:port" or "unix:path", with the path relative to `folder`. Throws `Error`.
    static Address parse(const std::string& text, const Path& folder = {});

    [[nodiscard]] bool is_unix() const { return !socket_file.empty(); }
    [[nodiscard]] std::string text() const;
    friend bool operator==(const Address&, const Address&) = default;
};

/// IPv4 is held in its IPv6 form, so that one rule matches however a peer connects.
struct Network {
    std::array<std::uint8_t, 16> bytes{};
    int prefix_bits = 128;

    /// Takes "10.1.2.0/24", "10.1.2.3" or "fd00::/8". Throws `Error`.
    static Network parse(const std::string& text);

    [[nodiscard]] bool contains(const Network& host) const;
    [[nodiscard]] bool is_loopback() const;
    friend bool operator==(const Network&, const Network&) = default;
};

/// This machine's.
std::string host_name();

/// Where a port listens, and whom it serves.
struct PortSettings {
    Address address;
    std::vector<Network> allow;
    std::size_t max_connections = 0;
    std::chrono::seconds idle_timeout = std::chrono::hours(24);
    /// Sorting stops without its clients, so it gets descriptors that the other ports must leave.
    bool is_essential = false;

    /// Other machines could reach it, and no list says which may. Throws `Error` for a host that is no IP
    /// address.
    [[nodiscard]] bool lacks_allow_list() const;
    friend bool operator==(const PortSettings&, const PortSettings&) = default;
};

}  // namespace oresight
