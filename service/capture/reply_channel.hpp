#pragma once

#include <mutex>

#include "service/core/files.hpp"
#include "service/core/receipt.hpp"

namespace oresight {

/// The lines that go back to a frame's sender, queued where it is slow to read them. Any thread may call it.
class ReplyChannel : public std::enable_shared_from_this<ReplyChannel> {
public:
    explicit ReplyChannel(FileDescriptor socket) : socket_(std::move(socket)) {}

    [[nodiscard]] int socket() const { return socket_.get(); }
    /// Rings when lines are left waiting, and when the last asker is gone.
    [[nodiscard]] const Doorbell& doorbell() const { return doorbell_; }

    void send(const std::string& line);
    void flush();
    [[nodiscard]] bool has_unsent() const;

    /// The same one for as long as any frame holds it. Only the reading thread calls these.
    [[nodiscard]] std::shared_ptr<Asker> asker();
    [[nodiscard]] bool owes_answers() const { return !asker_.expired(); }

private:
    void flush_locked();

    FileDescriptor socket_;
    Doorbell doorbell_;
    std::weak_ptr<Asker> asker_;
    mutable std::mutex mutex_;
    std::string unsent_;
};

}  // namespace oresight
