#pragma once

#include "service/net/address.hpp"

namespace oresight::web {

struct Settings {
    PortSettings port{
        .address = {"127.0.0.1", 7452}, .max_connections = 128, .idle_timeout = std::chrono::minutes(2)};
    /// Further names under which browsers may reach it, in lower case.
    std::vector<std::string> hosts;

    friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace oresight::web
