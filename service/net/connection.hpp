#pragma once

#include <optional>

#include "service/net/address.hpp"

namespace oresight {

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

}  // namespace oresight
