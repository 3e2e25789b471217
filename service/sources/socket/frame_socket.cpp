#include "service/sources/socket/frame_socket.hpp"

#include "service/net/admission.hpp"

namespace oresight {

FrameSocket::FrameSocket(const PortSettings& port, const FrameRules& rules, Intake& intake)
    : port_(port), rules_(rules), intake_(intake) {
    port_.is_essential = true;
    listener_.emplace(port, [this](FileDescriptor socket) { welcome(std::move(socket)); });
}

FrameSocket::~FrameSocket() {
    listener_.reset();
    for (FrameConnection& connection : connections_) connection.request_stop();
}

void FrameSocket::welcome(FileDescriptor socket) {
    connections_.remove_if([](const FrameConnection& connection) { return connection.has_ended(); });
    const auto idle_for = [now = Clock::now()](const FrameConnection& connection) {
        return now - connection.last_active();
    };
    const auto close = [this](auto idlest) { connections_.erase(idlest); };
    if (const auto cause = make_room(port_, connections_, idle_for, close)) {
        return turn_away(std::move(socket), error_line("busy", *cause));
    }
    connections_.emplace_back(std::make_shared<ReplyChannel>(std::move(socket), ++accepted_), rules_,
                              intake_);
}

}  // namespace oresight
