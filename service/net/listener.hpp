#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "service/domain/result.hpp"
#include "service/net/address.hpp"

namespace oresight {

/// What a peer that is turned away is told, in its port's protocol.
using Refusal = std::string (*)(std::string_view code, std::string_view message);

/// Accepts the connections that a port's settings allow, on its own thread. An empty list allows loopback.
class Listener {
public:
    /// Gets a blocking socket. Further peers wait in the kernel's queue until it returns.
    using Handler = std::function<void(FileDescriptor socket)>;

    /// Throws `Error` where it cannot listen.
    Listener(const PortSettings& settings, Handler handler, Refusal refusal = error_line);
    ~Listener();

    /// With the port that the system chose, where the settings say 0.
    [[nodiscard]] const Address& address() const;

private:
    class Acceptor;
    std::unique_ptr<Acceptor> acceptor_;
};

/// Sends the words without waiting, and closes.
void turn_away(FileDescriptor socket, std::string_view words);

}  // namespace oresight
