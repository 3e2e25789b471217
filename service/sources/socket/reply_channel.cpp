#include "service/sources/socket/reply_channel.hpp"

#include <sys/socket.h>

#include "service/base/log.hpp"

namespace oresight {
namespace {

constexpr std::size_t most_unsent = 8 * megabyte;

}  // namespace

class ReplyChannel::ChannelRequester final : public Requester {
public:
    explicit ChannelRequester(std::shared_ptr<ReplyChannel> channel) : channel_(std::move(channel)) {}
    ~ChannelRequester() override {
        if (channel_->wakes_when_settled_) channel_->wakeup().signal();
    }

    [[nodiscard]] std::uint64_t connection() const override { return channel_->number_; }
    void answer(const std::string& line) override { channel_->send(line); }

private:
    std::shared_ptr<ReplyChannel> channel_;
};

void ReplyChannel::send(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    const bool was_idle = unsent_.empty();
    unsent_.append(line).push_back('\n');
    if (was_idle) flush_locked();
    if (was_idle && !unsent_.empty()) wakeup_.signal();
    if (unsent_.size() > most_unsent) {
        log::warning("a sender asks for results and does not read them, so it gets no more");
        shutdown(socket(), SHUT_WR);
        unsent_.clear();
    }
}

void ReplyChannel::flush() {
    const std::scoped_lock lock(mutex_);
    flush_locked();
}

void ReplyChannel::flush_locked() {
    if (unsent_.empty()) return;
    const ssize_t sent = ::send(socket(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
        unsent_.erase(0, static_cast<std::size_t>(sent));
    } else if (errno != EAGAIN) {
        unsent_.clear();
    }
}

bool ReplyChannel::has_unsent() const {
    const std::scoped_lock lock(mutex_);
    return !unsent_.empty();
}

std::shared_ptr<Requester> ReplyChannel::requester() {
    auto current = requester_.lock();
    if (!current) requester_ = current = std::make_shared<ChannelRequester>(shared_from_this());
    return current;
}

}  // namespace oresight
