#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "service/net/address.hpp"

namespace oresight {

/// What a peer that is turned away is told, in its port's protocol.
using Refusal = std::string (*)(std::string_view code, std::string_view message);
std::string refusal_as_json(std::string_view code, std::string_view message);

/// Accepts the connections that a port's settings allow, on its own thread. An empty list allows loopback.
class Listener {
public:
    /// Gets a blocking socket, and must not block.
    using Handler = std::function<void(FileDescriptor socket)>;

    /// Throws `Error` where it cannot listen.
    Listener(const PortSettings& settings, Handler handler, Refusal refusal = refusal_as_json);
    ~Listener();

    /// With the port that the system chose, where the settings say 0.
    [[nodiscard]] const Address& address() const;

private:
    class Acceptor;
    std::unique_ptr<Acceptor> acceptor_;
};

/// A client's blocking connection. One thread may send while another receives.
class Connection {
public:
    /// Throws `Error`, as do the others.
    explicit Connection(const Address& address);

    void send(Bytes first, Bytes second = {}) const;
    void set_receive_timeout(std::chrono::seconds timeout) const;
    void finish_sending() const;
    /// Without its newline. Nothing once the other side has closed.
    std::optional<std::string> receive_line();

    [[nodiscard]] int descriptor() const { return socket_.get(); }

private:
    Address address_;
    FileDescriptor socket_;
    std::string received_;
    std::size_t line_start_ = 0;
};

/// Sends the words without waiting, and closes.
void turn_away(FileDescriptor socket, std::string_view words);

}  // namespace oresight
