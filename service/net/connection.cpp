#include "service/net/connection.hpp"

#include "service/base/error.hpp"
#include "service/net/sockets.hpp"

namespace oresight {

Connection::Connection(const Address& address) : address_(address) {
    try {
        boost::asio::io_context io;
        boost::asio::generic::stream_protocol::socket socket(io);
        socket.connect(endpoint_of(address));
        socket_ = FileDescriptor(socket.release());
    } catch (const boost::system::system_error& error) {
        throw Error("cannot connect to {}: {}", address.text(), error.code().message());
    }
    if (!address.is_unix()) tune_tcp(socket_.get());
}

void Connection::send(Bytes first, Bytes second) const {
    for (auto [bytes, flags] : {std::pair(first, second.empty() ? 0 : MSG_MORE), std::pair(second, 0)}) {
        while (!bytes.empty()) {
            const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), flags | MSG_NOSIGNAL);
            if (sent < 0) throw Error("cannot send to {}: {}", address_.text(), last_error());
            bytes = bytes.subspan(static_cast<std::size_t>(sent));
        }
    }
}

void Connection::set_receive_timeout(std::chrono::seconds timeout) const {
    const timeval time{timeout.count(), 0};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
}

void Connection::finish_sending() const {
    shutdown(socket_.get(), SHUT_WR);
}

std::optional<std::string> Connection::receive_line() {
    while (true) {
        if (const std::size_t end = received_.find('\n', line_start_); end != std::string::npos) {
            const std::size_t start = std::exchange(line_start_, end + 1);
            return received_.substr(start, end - start);
        }
        received_.erase(0, std::exchange(line_start_, 0));
        std::array<char, 16384> chunk;
        const ssize_t got = recv(socket_.get(), chunk.data(), chunk.size(), 0);
        if (got == 0 || (got < 0 && errno == ECONNRESET)) return std::nullopt;
        if (got < 0 && errno == EINTR) continue;
        if (got < 0 && errno == EAGAIN) throw Error("{} does not answer", address_.text());
        if (got < 0) throw Error("cannot receive from {}: {}", address_.text(), last_error());
        received_.append(chunk.data(), static_cast<std::size_t>(got));
    }
}

}  // namespace oresight
