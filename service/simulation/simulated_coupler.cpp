#include "service/simulation/simulated_coupler.hpp"

#include <modbus.h>
#include <poll.h>

#include "service/base/priority.hpp"
#include "service/net/sockets.hpp"

namespace oresight {

SimulatedCoupler::SimulatedCoupler(const Address& address, ValveLog& valves, Milliseconds watchdog)
    : valves_(valves), watchdog_(watchdog), shown_(static_cast<std::size_t>(valves.valves())) {
    try {
        boost::asio::io_context io;
        boost::asio::ip::tcp::acceptor acceptor(io,
                                                {boost::asio::ip::make_address(address.host), address.port});
        address_ = {address.host, acceptor.local_endpoint().port()};
        listener_ = FileDescriptor(acceptor.release());
    } catch (const boost::system::system_error& error) {
        throw Error("cannot listen on {}: {}", address.text(), error.code().message());
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void SimulatedCoupler::serve(const std::stop_token& stop) {
    keep_time_closely();
    const std::unique_ptr<modbus_t, decltype(&modbus_free)> modbus(modbus_new_tcp(nullptr, 0), modbus_free);
    std::vector<std::uint8_t> coils(shown_.size());
    modbus_mapping_t mapping{.nb_bits = valves_.valves(), .tab_bits = coils.data()};
    const Wakeup stopped;
    const std::stop_callback wake(stop, [&] { stopped.signal(); });
    FileDescriptor client;
    while (!stop.stop_requested()) {
        std::array<pollfd, 3> inputs{
            {{client.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}, {stopped.descriptor(), POLLIN, 0}}};
        if (poll(inputs.data(), inputs.size(), static_cast<int>(watchdog_.count())) == 0) {
            std::ranges::fill(coils, 0);
        }
        const auto now = Clock::now();
        if (inputs[0].revents != 0) {
            std::array<std::uint8_t, MODBUS_TCP_MAX_ADU_LENGTH> request{};
            const int bytes = modbus_receive(modbus.get(), request.data());
            if (bytes < 0 || modbus_reply(modbus.get(), request.data(), bytes, &mapping) < 0) client = {};
        } else if (inputs[1].revents != 0) {
            client = FileDescriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
            tune_tcp(client.get());
            modbus_set_socket(modbus.get(), client.get());
        }
        show(coils, now);
        if (inputs[0].revents != 0 && client) ++requests_;
    }
}

void SimulatedCoupler::show(std::span<const std::uint8_t> coils, Clock::time_point time) {
    for (std::size_t coil = 0; coil < coils.size(); ++coil) {
        if (std::exchange(shown_[coil], coils[coil]) == coils[coil]) continue;
        if (coils[coil] != 0) {
            valves_.open(static_cast<int>(coil), {time, Clock::time_point::max()});
        } else {
            valves_.close(static_cast<int>(coil), time);
        }
    }
}

}  // namespace oresight
