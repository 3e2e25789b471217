#pragma once

#include <optional>

#include "service/net/address.hpp"

namespace oresight::mqtt {

struct Settings {
    Address broker;
    /// Every topic starts with it.
    std::string topic;
    std::string client_id;
    bool speaks_version_5 = true;
    bool uses_tls = true;
    Path ca_file;  ///< empty for the system's authorities
    Path cert_file;
    Path key_file;
    std::string username;
    Path password_file;
    std::string password_credential;

    /// Reads it each time, so that it can be replaced. Throws `Error`.
    [[nodiscard]] std::optional<std::string> password() const;

    [[nodiscard]] std::string status_topic() const { return topic + "/status"; }
    [[nodiscard]] std::string gap_topic() const { return topic + "/gap"; }
    [[nodiscard]] std::string results_topic(const std::string& lane) const;

    friend bool operator==(const Settings&, const Settings&) = default;
};

/// Throws `Error` unless messages can be published under it.
void require_valid_topic(const std::string& topic);
void require_valid_client_id(const std::string& id);

}  // namespace oresight::mqtt
