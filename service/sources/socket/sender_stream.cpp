#include "service/sources/socket/sender_stream.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>
#include <limits>

namespace oresight {
namespace {

// While closing, what has reached this machine is still read, but a sender that never pauses is not waited
// for.
constexpr Milliseconds pause_that_ends_closing(50);
constexpr Milliseconds longest_closing(2000);
// Reading one takes long enough to matter for the age of the frame behind it.
constexpr std::size_t large_payload = 100'000;

}  // namespace

SenderStream::SenderStream(std::shared_ptr<ReplyChannel> replies, std::stop_token stop,
                           Milliseconds stall_timeout, const StallWatch* stalls)
    : replies_(std::move(replies)),
      stop_(std::move(stop)),
      stall_timeout_(stall_timeout),
      stalls_(stalls),
      age_(waiting_since(Clock::now()), stalls != nullptr ? stalls->shortest_stall() : stall_timeout) {}

Clock::time_point SenderStream::waiting_since(Clock::time_point now) const {
    return stalls_ != nullptr ? stalls_->waiting_since(now) : now;
}

std::size_t SenderStream::look() {
    int unread = 0;
    ioctl(replies_->socket(), FIONREAD, &unread);
    age_.note_unread(static_cast<std::size_t>(unread), Clock::now());
    return static_cast<std::size_t>(unread);
}

bool SenderStream::wait_for_input(Clock::duration patience) {
    if (age_.wants_look(Clock::now()) && look() == 0) return wait_idle(patience);
    // Only the wait sends queued replies and heeds a stop.
    return (!replies_->has_unsent() && !stop_.stop_requested()) || wait(true, patience);
}

bool SenderStream::wait_idle(Clock::duration patience) {
    const auto start = Clock::now();
    if (!wait(true, patience)) return false;
    const auto now = Clock::now();
    const auto since = waiting_since(now);
    age_.note_idle(start, since);
    if (since < now) look();
    return true;
}

ssize_t SenderStream::receive_some(std::span<std::uint8_t> into) {
    iovec part{into.data(), into.size()};
    alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(int))> control{};  // the kernel closes any further ones
    msghdr message{
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t got = recvmsg(replies_->socket(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (const cmsghdr* attached = got > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
        attached != nullptr && attached->cmsg_type == SCM_RIGHTS) {
        int descriptor = -1;
        std::memcpy(&descriptor, CMSG_DATA(attached), sizeof descriptor);
        attachment_ = FileDescriptor(descriptor);
    }
    return got;
}

std::size_t SenderStream::receive(std::span<std::uint8_t> into) {
    std::size_t filled = 0;
    while (filled < into.size() && !is_cut_off_) {
        if (into.size() > large_payload) look();
        if (const ssize_t got = receive_some(into.subspan(filled)); got > 0) {
            filled += static_cast<std::size_t>(got);
            age_.note_read(static_cast<std::size_t>(got));
            unread_at_stop_ -= static_cast<int>(std::min<ssize_t>(got, unread_at_stop_));
        } else {
            is_cut_off_ = got == 0 || errno != EAGAIN || !wait_idle(stall_timeout_);
        }
    }
    return filled;
}

void SenderStream::discard(std::size_t bytes) {
    std::vector<std::uint8_t> scrap(std::min<std::size_t>(bytes, 65536));
    while (bytes > 0 && !is_cut_off_ && Clock::now() < closing_deadline_.value_or(Clock::time_point::max())) {
        bytes -= receive(std::span(scrap).first(std::min(bytes, scrap.size())));
    }
}

void SenderStream::finish(Clock::duration patience) {
    replies_->wake_when_settled();
    while (!stop_.stop_requested() && (replies_->owes_answers() || replies_->has_unsent())) {
        if (!wait(false, patience)) break;
    }
    // On a stop, the frames in hand keep the socket open until they have answered.
    if (replies_->owes_answers()) return;
    shutdown(replies_->socket(), SHUT_WR);
    // Closing with unread data would reset the connection, and the sender might never see why.
    closing_deadline_ = Clock::now() + longest_closing;
    discard(std::numeric_limits<std::size_t>::max());
}

bool SenderStream::wait(bool for_input, Clock::duration patience) {
    auto deadline = Clock::now() + patience;
    while (true) {
        if (stop_.stop_requested() && !closing_deadline_) {
            closing_deadline_ = Clock::now() + longest_closing;
            ioctl(replies_->socket(), FIONREAD, &unread_at_stop_);
        }
        if (for_input && unread_at_stop_ > 0) return true;
        if (closing_deadline_) {
            deadline = std::min({deadline, *closing_deadline_, Clock::now() + pause_that_ends_closing});
        }
        const auto left = std::chrono::ceil<Milliseconds>(deadline - Clock::now());
        const auto events =
            static_cast<short>((for_input ? POLLIN : 0) | (replies_->has_unsent() ? POLLOUT : 0));
        std::array<pollfd, 2> watched{{{events != 0 ? replies_->socket() : -1, events, 0},
                                       {replies_->wakeup().descriptor(), POLLIN, 0}}};
        if (left.count() <= 0 || poll(watched.data(), watched.size(), static_cast<int>(left.count())) == 0) {
            return false;
        }
        if (watched[1].revents != 0) replies_->wakeup().clear();
        replies_->flush();
        if (!for_input || (watched[0].revents & ~POLLOUT) != 0) return true;
    }
}

}  // namespace oresight
