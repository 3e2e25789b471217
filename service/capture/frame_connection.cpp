#include "service/capture/frame_connection.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "service/core/log.hpp"

namespace oresight {
namespace {

// On a stop, what has reached this machine is still read, but a sender that never pauses is not waited for.
constexpr Milliseconds pause_that_ends_a_stop(50);
constexpr Milliseconds longest_stop(2000);

}  // namespace

FrameConnection::FrameConnection(FileDescriptor socket, const FrameRules& rules, Intake& intake)
    : rules_(rules),
      intake_(intake),
      replies_(std::make_shared<ReplyChannel>(std::move(socket))),
      thread_([this](std::stop_token stop) {
          stop_ = std::move(stop);
          const std::stop_callback wake(stop_, [this] { replies_->doorbell().ring(); });
          serve();
          drain();
          has_ended_ = true;
      }) {}

void FrameConnection::serve() {
    while (true) {
        FrameHeader header;
        const std::span bytes(reinterpret_cast<std::uint8_t*>(&header), sizeof header);
        if (!wait(true, rules_.idle_timeout)) return;
        const std::size_t got = receive(bytes, rules_.stall_timeout);
        if (got == 0) return;
        try {
            header.require_legible();
            if (got < bytes.size())
                throw Error("the header ends after {} of its {} bytes", got, bytes.size());
        } catch (const Error& error) {
            log::warning("a frame sender was disconnected: {}", error.what());
            replies_->send(error_json("bad_header", error.what()));
            return;
        }
        if (!take_frame(header)) return;
        last_active_ = Clock::now();
    }
}

bool FrameConnection::take_frame(const FrameHeader& header) {
    const auto side = static_cast<Side>(header.side);
    if (side == Side::back && rules_.cameras == 1) {
        replies_->send(error_json("bad_header", "a back frame, but this lane's recipe says 'cameras: 1'"));
        discard(header.payload_bytes);
        return !is_cut_off_;
    }
    sides_carried_[side] = true;
    Frame frame{
        .id = std::to_string(header.id), .side = side, .origin = fmt::format("the {} frame", name_of(side))};
    std::size_t unread = 0;
    try {
        Payload payload = header.checked_layout();
        Lease place = intake_.admit(side, header.payload_bytes, sides_carried_);
        const HostMemory memory = intake_.allocate(header.payload_bytes);
        const std::span bytes(memory.get(), header.payload_bytes);
        if (const std::size_t got = receive(bytes, rules_.stall_timeout); got < bytes.size()) {
            throw FrameError(FaultCode::unreadable, "the sender stalled or left after {} of {} bytes", got,
                             bytes.size());
        }
        payload.owner = memory;
        payload.bytes = bytes;
        frame.fetch = [payload = std::move(payload), place = std::move(place)](const Allocate&) {
            return payload;
        };
    } catch (const FrameError& error) {
        replies_->send(error_json(is_cut_off_ ? "cut_short" : "bad_header",
                                  fmt::format("{} {}: {}", name_of(side), frame.id, error.what())));
        frame.fetch = failing_with(error.fault());
        unread = header.payload_bytes;
    } catch (const std::bad_alloc&) {
        frame.fetch = failing_with({FaultCode::too_large, "there is not enough memory for it"});
        unread = header.payload_bytes;
    }
    frame.arrival = Clock::now();
    if ((header.flags & FrameHeader::asks_for_result) != 0)
        frame.receipts.push_back({.asker = replies_->asker()});
    intake_.submit(std::move(frame));
    if (unread > max_payload_bytes) return false;
    // The frames behind a bad one are still good.
    discard(unread);
    return !is_cut_off_;
}

void FrameConnection::discard(std::size_t bytes) {
    std::vector<std::uint8_t> scrap(std::min<std::size_t>(bytes, 65536));
    while (bytes > 0 && !is_cut_off_)
        bytes -= receive(std::span(scrap).first(std::min(bytes, scrap.size())), rules_.stall_timeout);
}

void FrameConnection::drain() {
    while (!stop_.stop_requested() && (replies_->owes_answers() || replies_->has_unsent())) {
        if (!wait(false, rules_.idle_timeout)) break;
    }
    // On a stop the askers keep the socket open until they have answered.
    if (replies_->owes_answers()) return;
    shutdown(replies_->socket(), SHUT_WR);
    // Closing with unread data would reset the connection, and the sender might never see why.
    stop_deadline_ = Clock::now() + longest_stop;
    discard(max_payload_bytes);
}

std::size_t FrameConnection::receive(std::span<std::uint8_t> into, Clock::duration patience) {
    std::size_t filled = 0;
    while (filled < into.size() && !is_cut_off_) {
        const ssize_t got = recv(replies_->socket(), &into[filled], into.size() - filled, MSG_DONTWAIT);
        if (got > 0) {
            filled += static_cast<std::size_t>(got);
        } else {
            is_cut_off_ = got == 0 || errno != EAGAIN || !wait(true, patience);
        }
    }
    return filled;
}

bool FrameConnection::wait(bool for_input, Clock::duration patience) {
    auto deadline = Clock::now() + patience;
    while (true) {
        if (stop_.stop_requested() && !stop_deadline_) stop_deadline_ = Clock::now() + longest_stop;
        if (stop_deadline_)
            deadline = std::min({deadline, *stop_deadline_, Clock::now() + pause_that_ends_a_stop});
        const auto left = std::chrono::ceil<Milliseconds>(deadline - Clock::now());
        const auto events =
            static_cast<short>((for_input ? POLLIN : 0) | (replies_->has_unsent() ? POLLOUT : 0));
        std::array<pollfd, 2> watched{{{events != 0 ? replies_->socket() : -1, events, 0},
                                       {replies_->doorbell().descriptor(), POLLIN, 0}}};
        if (left.count() <= 0 || poll(watched.data(), watched.size(), static_cast<int>(left.count())) == 0)
            return false;
        if (watched[1].revents != 0) replies_->doorbell().silence();
        replies_->flush();
        if (!for_input || (watched[0].revents & ~POLLOUT) != 0) return true;
    }
}

}  // namespace oresight
