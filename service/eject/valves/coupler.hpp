#pragma once

#include <modbus.h>

#include "service/eject/valves/device_link.hpp"
#include "service/eject/valves/valve_driver.hpp"

namespace oresight::eject {

/// A remote I/O coupler over Modbus TCP, where nozzle n is coil n. It has no clock, so all coils are written
/// at each moment at which one changes.
class Coupler final : public ValveDriver {
public:
    Coupler(const DriverSettings& settings, int nozzles);

    void connect() override;
    void close_all() override;
    Clock::time_point fire(std::span<const Pulse> pulses) override;
    [[nodiscard]] Pace pace() const override;
    [[nodiscard]] Clock::time_point next_call() const override { return next_call_; }

private:
    void write_coils();

    DeviceLink link_;
    std::unique_ptr<modbus_t, decltype(&modbus_free)> modbus_{modbus_new_tcp(nullptr, 0), modbus_free};
    /// Each valve's that have not ended.
    std::vector<Periods> pulses_;
    std::vector<std::uint8_t> coils_;
    Clock::time_point last_write_;
    Clock::time_point next_call_;
};

}  // namespace oresight::eject
