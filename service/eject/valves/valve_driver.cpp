#include "service/eject/valves/board.hpp"
#include "service/eject/valves/coupler.hpp"

namespace oresight::eject {

std::unique_ptr<ValveDriver> make_driver(const DriverSettings& settings, int nozzles) {
    switch (settings.kind) {
        case DriverKind::board: return std::make_unique<Board>(settings, nozzles);
        case DriverKind::modbus: break;
    }
    return std::make_unique<Coupler>(settings, nozzles);
}

std::string describe(const DriverSettings& settings) {
    switch (settings.kind) {
        case DriverKind::board: return "the valve board at " + settings.address.text();
        case DriverKind::modbus: break;
    }
    return fmt::format("the coupler at {}{}", settings.address.text(),
                       settings.unit == DriverSettings().unit ? "" : fmt::format(", unit {}", settings.unit));
}

}  // namespace oresight::eject
