#include "service/net/address.hpp"

#include <arpa/inet.h>
#include <sys/un.h>

#include <boost/asio/ip/host_name.hpp>

#include "service/base/error.hpp"
#include "service/base/text.hpp"

namespace oresight {

Address Address::parse(const std::string& text, const Path& folder) {
    if (constexpr std::string_view scheme = "unix:"; text.starts_with(scheme) && text != scheme) {
        const Path file = folder / text.substr(scheme.size());
        if (file.native().size() >= sizeof sockaddr_un::sun_path) {
            throw Error("the socket's path {} is longer than {} bytes", file.string(),
                        sizeof sockaddr_un::sun_path - 1);
        }
        return {.socket_file = file};
    }
    const std::size_t colon = text.rfind(':');
    std::string host = text.substr(0, colon);
    const bool has_brackets = host.starts_with('[') && host.ends_with(']');
    if (has_brackets) host = host.substr(1, host.size() - 2);
    const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
    if (colon == std::string::npos || host.empty() || !port ||
        (!has_brackets && host.find(':') != std::string::npos)) {
        throw Error(
            "'{}' is not an address such as 127.0.0.1:7450, [::1]:7450 or unix:/run/oresight/main.sock",
            text);
    }
    return {host == "localhost" ? "127.0.0.1" : host, *port};
}

std::string Address::text() const {
    if (is_unix()) return "unix:" + socket_file.string();
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                               : fmt::format("[{}]:{}", host, port);
}

Network Network::parse(const std::string& text) {
    const std::size_t slash = text.find('/');
    const std::string host = text.substr(0, slash);
    const bool is_v4 = host.find(':') == std::string::npos;
    const int bits = is_v4 ? 32 : 128;
    const int prefix =
        slash == std::string::npos ? bits : parse_number<int>(text.substr(slash + 1)).value_or(-1);
    Network network{.prefix_bits = 128 - bits + prefix};
    if (prefix < 0 || prefix > bits ||
        inet_pton(AF_INET6, (is_v4 ? "::ffff:" + host : host).c_str(), network.bytes.data()) != 1) {
        throw Error("'{}' is not an IP address or a network such as 192.168.1.0/24", text);
    }
    return network;
}

bool Network::contains(const Network& host) const {
    for (std::size_t bit = 0; bit < static_cast<std::size_t>(prefix_bits); ++bit) {
        if (((bytes.at(bit / 8) ^ host.bytes.at(bit / 8)) & (0x80 >> bit % 8)) != 0) return false;
    }
    return true;
}

std::string host_name() {
    return boost::asio::ip::host_name();
}

bool PortSettings::lacks_allow_list() const {
    return !address.is_unix() && !Network::parse(address.host).is_loopback() && allow.empty();
}

bool Network::is_loopback() const {
    return parse("127.0.0.0/8").contains(*this) || parse("::1").contains(*this);
}

}  // namespace oresight
