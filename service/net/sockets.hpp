#pragma once

#include <netinet/tcp.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "service/net/address.hpp"

namespace oresight {

// What both ends of a connection need.

inline boost::asio::generic::stream_protocol::endpoint endpoint_of(const Address& address) {
    if (address.is_unix()) return boost::asio::local::stream_protocol::endpoint(address.socket_file.string());
    boost::asio::io_context io;
    return boost::asio::ip::tcp::resolver(io)
        .resolve(address.host, std::to_string(address.port))
        .begin()
        ->endpoint();
}

/// Verdicts leave at once, and a peer that lost power is noticed within a minute.
inline void tune_tcp(int socket) {
    const auto set = [socket](int level, int option, int value) {
        setsockopt(socket, level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set(IPPROTO_TCP, TCP_KEEPCNT, 3);
}

}  // namespace oresight
