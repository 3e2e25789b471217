#pragma once

#include <atomic>

#include "service/net/address.hpp"

namespace oresight {

/// Works a `ValveLog` as its driver says, on a thread of its own, from construction until destruction. Any
/// thread may call it.
class SimulatedDevice {
public:
    virtual ~SimulatedDevice() = default;

    /// With the port that it really has.
    [[nodiscard]] const Address& address() const { return address_; }
    /// That it has carried out.
    [[nodiscard]] std::uint64_t requests() const { return requests_; }

protected:
    Address address_;
    std::atomic<std::uint64_t> requests_ = 0;
};

}  // namespace oresight
