#pragma once

#include <arpa/inet.h>

#include <string>
#include <vector>

#include "service/base/time.hpp"
#include "service/domain/names.hpp"

namespace oresight {

/// Throws `Error` for any other text.
inline void require_camera_address(const std::string& address) {
    if (in_addr parsed{}; inet_pton(AF_INET, address.c_str(), &parsed) != 1) {
        throw Error("'{}' is not an IPv4 address with no port, such as 192.168.20.11", address);
    }
}

struct CameraSettings {
    struct Feature {
        std::string name;
        std::string value;

        friend bool operator==(const Feature&, const Feature&) = default;
    };

    /// It has one of these two. An address is IPv4.
    std::string address;
    std::string serial;
    /// In the order in which they are set.
    std::vector<Feature> features;

    /// As in "at 192.168.20.11".
    [[nodiscard]] std::string place() const {
        return serial.empty() ? "at " + address : "with serial " + serial;
    }
    friend bool operator==(const CameraSettings&, const CameraSettings&) = default;
};

/// A lane's `cameras`.
struct RigSettings {
    int count = 1;
    Each<Side, CameraSettings> cameras;
    /// How much later than the front camera the back one takes each trigger.
    Clock::duration back_lag{};
    /// Frames that lie further apart than this, beyond the lag, are never one trigger's.
    Clock::duration within = Milliseconds(5);

    friend bool operator==(const RigSettings&, const RigSettings&) = default;
};

}  // namespace oresight
