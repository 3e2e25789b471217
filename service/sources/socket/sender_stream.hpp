#pragma once

#include <stop_token>

#include "service/base/stall_watch.hpp"
#include "service/sources/socket/reply_channel.hpp"
#include "service/sources/socket/stream_age.hpp"

namespace oresight {

/// The bytes from one frame sender. No wait outlasts its patience or a stop, and waiting also sends the
/// replies that are queued. One thread uses it.
class SenderStream {
public:
    /// `stalls` is optional.
    SenderStream(std::shared_ptr<ReplyChannel> replies, std::stop_token stop, Milliseconds stall_timeout,
                 const StallWatch* stalls);

    [[nodiscard]] bool wait_for_input(Clock::duration patience);
    /// Of the bytes that come next.
    [[nodiscard]] const StreamAge& age() const { return age_; }

    /// Less than asked for where the sender closes or stalls, after which the stream `is_cut_off`.
    std::size_t receive(std::span<std::uint8_t> into);
    template <typename Value>
    std::size_t receive_into(Value& value) {
        return receive({reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    }
    void discard(std::size_t bytes);
    [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }

    /// The descriptor that was last attached to the bytes, if any.
    FileDescriptor take_attachment() { return std::move(attachment_); }

    /// Sends what is still owed, then closes gently.
    void finish(Clock::duration patience);

private:
    ssize_t receive_some(std::span<std::uint8_t> into);
    /// Returns how many bytes wait.
    std::size_t look();
    /// Waits for bytes where there are none, and dates them.
    bool wait_idle(Clock::duration patience);
    [[nodiscard]] Clock::time_point waiting_since(Clock::time_point now) const;
    /// False after `patience`. Without `for_input`, any wakeup ends it.
    bool wait(bool for_input, Clock::duration patience);

    std::shared_ptr<ReplyChannel> replies_;
    std::stop_token stop_;
    Milliseconds stall_timeout_;
    const StallWatch* stalls_;
    StreamAge age_;
    std::optional<Clock::time_point> closing_deadline_;
    int unread_at_stop_ = 0;
    bool is_cut_off_ = false;
    FileDescriptor attachment_;
};

}  // namespace oresight
