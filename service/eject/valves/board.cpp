#include "service/eject/valves/board.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <random>
#include <thread>

namespace oresight::eject {
namespace {

constexpr Milliseconds resend_after(5);
/// Long enough to show a bad clock before any pulse depends on it.
constexpr int readings_at_first = 8;

void require_done(board::Status status) {
    switch (status) {
        case board::Status::done: return;
        case board::Status::no_session:
            throw Error("it has restarted, or its watchdog has closed the valves");
        case board::Status::busy: throw Error("another program drives it");
        case board::Status::full: throw Error("it has no room for so many pulses");
    }
    throw Error("it answers with the unknown status {}", static_cast<int>(status));
}

}  // namespace

// A board takes a new session only once the old one is over, so the number stays for as long as the driver.
void Board::connect() {
    link_.connect(SOCK_DGRAM);
    if (session_ == 0) session_ = std::random_device()() | 1U;
    clock_ = {};
    close_all();
    for (int reading = 0; reading < readings_at_first; ++reading) {
        std::this_thread::sleep_until(next_call_);
        send(board::Command::fire);
    }
}

void Board::close_all() {
    send(board::Command::close_all);
}

Clock::time_point Board::fire(std::span<const Pulse> pulses) {
    if (pulses.empty() && Clock::now() >= next_call_) send(board::Command::fire);
    for (std::size_t count = 0; !pulses.empty(); pulses = pulses.subspan(count)) {
        count = std::min(pulses.size(), board::most_pulses);
        send(board::Command::fire, pulses.first(count));
    }
    return clock_.last_read();
}

void Board::send(board::Command command, std::span<const Pulse> pulses) {
    board::Request request{{.command = command,
                            .count = static_cast<std::uint16_t>(pulses.size()),
                            .session = session_,
                            .serial = ++serial_}};
    std::ranges::transform(pulses, request.pulses.begin(), [this](const Pulse& pulse) {
        return board::Pulse{
            static_cast<std::uint32_t>(pulse.nozzle), clock_.reading_at(pulse.period.start),
            static_cast<std::uint32_t>(std::chrono::ceil<Microseconds>(pulse.period.length()).count())};
    });
    const auto sent = Clock::now();
    const board::Reply reply = exchange(request);
    require_done(reply.status);
    if (reply.nozzles < nozzles_) throw Error("it has {} valves, and not {}", reply.nozzles, nozzles_);
    if (!clock_.note(reply.time, {sent, Clock::now()})) {
        throw Error("its clock has jumped, or is more than {}% fast or slow", 100 * BoardClock::most_drift);
    }
    next_call_ = sent + keep_alive_period;
}

board::Reply Board::exchange(const board::Request& request) {
    for (int attempt = 0; attempt < driver_patience / resend_after; ++attempt) {
        if (attempt > 0) ++resends_;
        if (::send(link_.descriptor(), &request, request.bytes(), 0) < 0) throw Error("{}", last_error());
        if (const auto reply = await_reply(Clock::now() + resend_after)) return *reply;
    }
    throw Error("it does not answer");
}

std::optional<board::Reply> Board::await_reply(Clock::time_point until) const {
    pollfd input{link_.descriptor(), POLLIN, 0};
    for (auto now = Clock::now(); now < until; now = Clock::now()) {
        if (poll(&input, 1, static_cast<int>(std::chrono::ceil<Milliseconds>(until - now).count())) <= 0) {
            continue;
        }
        board::Reply reply;
        const ssize_t got = recv(input.fd, &reply, sizeof reply, MSG_DONTWAIT);
        if (got < 0 && errno != EAGAIN) throw Error("{}", last_error());
        if (got == sizeof reply && reply.magic == board::magic && reply.version == board::version &&
            reply.session == session_ && reply.serial == serial_) {
            return reply;
        }
    }
    return std::nullopt;
}

}  // namespace oresight::eject
