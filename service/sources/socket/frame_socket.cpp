#include "service/sources/socket/frame_socket.hpp"

#include <algorithm>

namespace oresight {

FrameSocket::FrameSocket(const PortSettings& port, const FrameRules& rules, Intake& intake)
    : max_connections_(port.max_connections), rules_(rules), intake_(intake) {
    listener_.emplace(port, [this](FileDescriptor socket) { welcome(std::move(socket)); });
}

FrameSocket::~FrameSocket() {
    listener_.reset();
    for (FrameConnection& connection : connections_) connection.request_stop();
}

void FrameSocket::welcome(FileDescriptor socket) {
    connections_.remove_if([](const FrameConnection& connection) { return connection.has_ended(); });
    if (connections_.size() >= max_connections_) {
        // A camera that reconnects must not be locked out by connections that were left open.
        const auto idlest = std::ranges::min_element(connections_, {}, &FrameConnection::last_active);
        if (Clock::now() - idlest->last_active() < idle_before_eviction) {
            turn_away(std::move(socket),
                      error_line("busy", fmt::format("this lane already has {} senders", max_connections_)));
            return;
        }
        connections_.erase(idlest);
    }
    connections_.emplace_back(std::make_shared<ReplyChannel>(std::move(socket), ++accepted_), rules_,
                              intake_);
}

}  // namespace oresight
