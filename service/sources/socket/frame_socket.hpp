#pragma once

#include <list>

#include "service/net/listener.hpp"
#include "service/sources/socket/frame_connection.hpp"

namespace oresight {

/// Takes frames from the senders that connect to a TCP or Unix socket.
class FrameSocket final : public Source {
public:
    FrameSocket(const PortSettings& port, const FrameRules& rules, Intake& intake);
    ~FrameSocket() override;

    [[nodiscard]] std::string description() const override { return listener_->address().text(); }

private:
    void welcome(FileDescriptor socket);

    PortSettings port_;
    FrameRules rules_;
    Intake& intake_;
    std::uint64_t accepted_ = 0;
    std::list<FrameConnection> connections_;  // the listener's thread alone touches it
    std::optional<Listener> listener_;
};

}  // namespace oresight
