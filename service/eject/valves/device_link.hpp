#pragma once

#include "service/eject/nozzle_settings.hpp"

namespace oresight::eject {

/// The socket to a coupler or a board, with the sole right on this machine to drive that.
class DeviceLink {
public:
    explicit DeviceLink(DriverSettings settings);

    /// Takes `SOCK_STREAM` or `SOCK_DGRAM`. Throws `Error`.
    void connect(int type);
    /// Discards what is still unsent, which would reach the valves at the wrong time.
    void abort();
    /// It never changes, so it stays low enough for the `select` in libmodbus however many clients come.
    [[nodiscard]] int descriptor() const { return socket_.get(); }

private:
    void claim();
    void replace_socket(const FileDescriptor& socket) const;

    const DriverSettings settings_;
    FileDescriptor claim_;
    FileDescriptor socket_;
};

}  // namespace oresight::eject
