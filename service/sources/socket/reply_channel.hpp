#pragma once

#include <atomic>
#include <mutex>

#include "service/base/files.hpp"
#include "service/domain/receipt.hpp"

namespace oresight {

/// The lines that go back to a frame's sender, queued where it is slow to read them. Any thread may call it.
class ReplyChannel : public std::enable_shared_from_this<ReplyChannel> {
public:
    ReplyChannel(FileDescriptor socket, std::uint64_t number) : socket_(std::move(socket)), number_(number) {}

    [[nodiscard]] int socket() const { return socket_.get(); }
    /// Is signalled when lines are left waiting.
    [[nodiscard]] const Wakeup& wakeup() const { return wakeup_; }

    void send(const std::string& line);
    void flush();
    [[nodiscard]] bool has_unsent() const;

    /// The same one for as long as any frame holds it. Only the reading thread calls these.
    [[nodiscard]] std::shared_ptr<Requester> requester();
    [[nodiscard]] bool owes_answers() const { return !requester_.expired(); }
    /// From now on the wakeup is also signalled when the last answer has been given.
    void wake_when_settled() { wakes_when_settled_ = true; }

private:
    class ChannelRequester;
    void flush_locked();

    FileDescriptor socket_;
    std::uint64_t number_;
    Wakeup wakeup_;
    std::weak_ptr<Requester> requester_;
    std::atomic<bool> wakes_when_settled_ = false;
    mutable std::mutex mutex_;
    std::string unsent_;
};

}  // namespace oresight
