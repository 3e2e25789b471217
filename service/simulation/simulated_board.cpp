#include "service/simulation/simulated_board.hpp"

#include <poll.h>

#include <boost/asio/ip/udp.hpp>
#include <cstring>

#include "service/base/priority.hpp"

namespace oresight {

namespace board = eject::board;

board::Time BoardFirmware::reading_at(Clock::time_point time) const {
    const Clock::duration own = time.time_since_epoch() + to_ticks(time.time_since_epoch() * drift_);
    return static_cast<board::Time>(std::chrono::floor<Microseconds>(own).count());
}

std::optional<board::Reply> BoardFirmware::answer(Bytes datagram, Clock::time_point now) {
    board::Request request;
    std::memcpy(static_cast<void*>(&request), datagram.data(), std::min(datagram.size(), sizeof request));
    const board::Request::Header& header = request.header;
    if (header.magic != board::magic || header.version != board::version ||
        header.count > board::most_pulses || datagram.size() != request.bytes()) {
        return std::nullopt;
    }
    tick(now);
    board::Reply reply{.nozzles = static_cast<std::uint16_t>(valves_.valves()),
                       .session = header.session,
                       .serial = header.serial,
                       .time = reading_at(now)};
    const bool closes = header.command == board::Command::close_all;
    if (last_reply_ ? last_reply_->session != header.session : !closes) {
        reply.status = last_reply_ ? board::Status::busy : board::Status::no_session;
        return reply;
    }
    last_heard_ = now;
    if (last_reply_ && header.serial == last_reply_->serial) return last_reply_;
    if (last_reply_ && static_cast<std::int32_t>(header.serial - last_reply_->serial) < 0) {
        return std::nullopt;
    }

    if (closes) valves_.close_all(now);
    for (const board::Pulse& pulse : std::span(request.pulses).first(header.count)) open(pulse, now);
    return last_reply_ = reply;
}

void BoardFirmware::open(const board::Pulse& pulse, Clock::time_point now) {
    const Microseconds wait(static_cast<std::int32_t>(pulse.open - reading_at(now)));
    if (-wait > std::max<Microseconds>(Microseconds(pulse.length_us / 2), Milliseconds(1)) ||
        std::cmp_greater_equal(pulse.nozzle, valves_.valves())) {
        return;
    }
    const auto after = [&](Microseconds own) {
        return now + to_ticks(std::max(own, Microseconds(0)) / (1 + drift_));
    };
    valves_.open(static_cast<int>(pulse.nozzle), {after(wait), after(wait + Microseconds(pulse.length_us))});
}

void BoardFirmware::tick(Clock::time_point now) {
    if (!last_reply_ || now - last_heard_ < board::longest_silence) return;
    valves_.close_all(last_heard_ + board::longest_silence);
    last_reply_.reset();
}

SimulatedBoard::SimulatedBoard(const Address& address, ValveLog& valves, Flaws flaws)
    : firmware_(valves, flaws.drift), loses_every_(flaws.loses_every) {
    try {
        boost::asio::io_context io;
        boost::asio::ip::udp::socket socket(io, {boost::asio::ip::make_address(address.host), address.port});
        address_ = {address.host, socket.local_endpoint().port()};
        socket_ = FileDescriptor(socket.release());
    } catch (const boost::system::system_error& error) {
        throw Error("cannot listen on {}: {}", address.text(), error.code().message());
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void SimulatedBoard::serve(const std::stop_token& stop) {
    constexpr int tick_ms = 20;
    keep_time_closely();
    auto is_lost = [this, datagrams = std::uint64_t{0}]() mutable {
        return loses_every_ > 0 && ++datagrams % loses_every_ == 0;
    };
    for (pollfd input{socket_.get(), POLLIN, 0}; !stop.stop_requested(); firmware_.tick(Clock::now())) {
        if (poll(&input, 1, tick_ms) <= 0) continue;
        std::array<std::uint8_t, sizeof(board::Request) + 1> datagram{};
        boost::asio::ip::udp::endpoint driver;
        auto size = static_cast<socklen_t>(driver.capacity());
        const ssize_t got =
            recvfrom(input.fd, datagram.data(), datagram.size(), MSG_DONTWAIT, driver.data(), &size);
        if (got <= 0 || is_lost()) continue;
        const auto reply =
            firmware_.answer(std::span(datagram).first(static_cast<std::size_t>(got)), Clock::now());
        if (!reply || is_lost()) continue;
        sendto(input.fd, &*reply, sizeof *reply, 0, driver.data(), size);
        if (reply->status == board::Status::done) ++requests_;
    }
}

}  // namespace oresight
