#include "service/eject/valves/coupler.hpp"

#include <sys/socket.h>

namespace oresight::eject {
namespace {

/// Changes that lie this close share a write.
constexpr Microseconds shared_write(200);

}  // namespace

Coupler::Coupler(const DriverSettings& settings, int nozzles)
    : link_(settings), pulses_(static_cast<std::size_t>(nozzles)), coils_(pulses_.size()) {
    if (!modbus_) throw Error("cannot set up libmodbus: {}", last_error());
    modbus_set_socket(modbus_.get(), link_.descriptor());
    modbus_set_slave(modbus_.get(), settings.unit);
    modbus_set_response_timeout(modbus_.get(), 0, Microseconds(driver_patience).count());
    modbus_set_byte_timeout(modbus_.get(), 0, 0);  // the one above then covers the whole reply
}

void Coupler::connect() {
    link_.connect(SOCK_STREAM);
    close_all();
}

void Coupler::close_all() {
    std::ranges::fill(pulses_, Periods());
    std::ranges::fill(coils_, 0);
    write_coils();
    next_call_ = last_write_ + keep_alive_period;
}

ValveDriver::Pace Coupler::pace() const {
    return {{}, shared_write};
}

Clock::time_point Coupler::fire(std::span<const Pulse> pulses) {
    for (const Pulse& pulse : pulses) pulses_.begin()[pulse.nozzle].add(pulse.period);
    const auto now = Clock::now();
    auto next_change = Clock::time_point::max();
    bool must_write = now >= last_write_ + keep_alive_period;
    for (std::size_t nozzle = 0; nozzle < coils_.size(); ++nozzle) {
        Periods& own = pulses_[nozzle];
        own.forget_until(now + shared_write);
        const bool is_open = own.contains(now + shared_write);
        if (is_open != (coils_[nozzle] != 0)) must_write = true;
        coils_[nozzle] = is_open ? 1 : 0;
        if (own.all().empty()) continue;
        next_change = std::min(next_change, is_open ? own.all().front().end : own.all().front().start);
    }
    if (must_write) write_coils();
    next_call_ = std::min(next_change, last_write_ + keep_alive_period);
    // What would have ended within a shared write was never opened, and so must count as late.
    return now + std::max<Clock::duration>((Clock::now() - now) / 2, shared_write);
}

void Coupler::write_coils() {
    last_write_ = Clock::now();
    if (modbus_write_bits(modbus_.get(), 0, static_cast<int>(coils_.size()), coils_.data()) > 0) return;
    const int cause = errno;
    link_.abort();
    if (cause == ETIMEDOUT) throw Error("it does not answer");
    if (cause == EMBXILADD) throw Error("it does not have the coils 0 to {}", coils_.size() - 1);
    throw Error("{}", modbus_strerror(cause));
}

}  // namespace oresight::eject
