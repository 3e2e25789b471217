#include "service/eject/valves/device_link.hpp"

#include <fcntl.h>

#include "service/eject/valves/valve_driver.hpp"
#include "service/net/sockets.hpp"

namespace oresight::eject {
namespace {

FileDescriptor new_socket(int family, int type) {
    FileDescriptor opened(socket(family, type | SOCK_CLOEXEC, 0));
    if (!opened) throw Error("cannot open a socket: {}", last_error());
    return opened;
}

}  // namespace

DeviceLink::DeviceLink(DriverSettings settings)
    : settings_(std::move(settings)), socket_(new_socket(AF_UNIX, SOCK_DGRAM)) {}

// An abstract socket's name needs no folder that all users may write, and is free again after a kill.
void DeviceLink::claim() {
    if (claim_) return;
    FileDescriptor claim = new_socket(AF_UNIX, SOCK_STREAM);
    const boost::asio::local::stream_protocol::endpoint name(
        '\0' +
        fmt::format("oresight/{}/{}/{}", name_of(settings_.kind), settings_.address.text(), settings_.unit));
    if (bind(claim.get(), name.data(), static_cast<socklen_t>(name.size())) != 0) {
        throw Error("another oresight on this machine drives it");
    }
    claim_ = std::move(claim);
}

void DeviceLink::connect(int type) {
    claim();
    const auto device = endpoint_of(settings_.address);
    const FileDescriptor opened = new_socket(device.protocol().family(), type);
    const timeval patience{0, Microseconds(driver_patience).count()};
    setsockopt(opened.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (::connect(opened.get(), device.data(), static_cast<socklen_t>(device.size())) != 0) {
        throw Error("{}", errno == EINPROGRESS ? "it does not answer" : last_error());
    }
    if (type == SOCK_STREAM) tune_tcp(opened.get());
    replace_socket(opened);
}

void DeviceLink::abort() {
    const linger at_once{1, 0};
    setsockopt(socket_.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    replace_socket(claim_);
}

void DeviceLink::replace_socket(const FileDescriptor& socket) const {
    dup3(socket.get(), socket_.get(), O_CLOEXEC);
}

}  // namespace oresight::eject
