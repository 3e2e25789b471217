#include "service/sources/socket/frame_connection.hpp"

#include "service/base/log.hpp"
#include "service/domain/result.hpp"
#include "service/sources/socket/frame_header.hpp"
#include "service/sources/socket/sender_stream.hpp"
#include "service/sources/socket/shared_buffers.hpp"

namespace oresight {
namespace {

/// Turns one sender's messages into frames.
class MessageReader {
public:
    MessageReader(SenderStream& stream, ReplyChannel& replies, int cameras, Intake& intake)
        : stream_(stream), replies_(replies), cameras_(cameras), intake_(intake) {}

    /// False where the stream cannot go on.
    bool read_next() {
        const Clock::time_point came_after = stream_.age().next_came_after();
        FrameHeader header;
        std::uint64_t stated_us = 0;
        std::size_t got = stream_.receive_into(header);
        if (got == 0) return false;
        try {
            require_legible(header);
            const std::size_t size = sizeof header + (header.version == timed_version ? sizeof stated_us : 0);
            if (size > sizeof header) got += stream_.receive_into(stated_us);
            if (got < size) throw Error("the header ends after {} of its {} bytes", got, size);
            if (header.format == FrameHeader::offers_buffer) {
                buffers_.add(header.id, stream_.take_attachment());
                return true;
            }
        } catch (const Error& error) {
            log::warning("a frame sender was disconnected: {}", error.what());
            replies_.send(error_json("bad_header", error.what()));
            return false;
        }
        const Timestamp stamp = stamp_from(stated_us);
        const auto held_up_since = stamp.is_stated ? std::nullopt : stream_.age().held_up_since(stamp.time);
        const std::size_t unread =
            take_frame(header, std::min(came_after, held_up_since.value_or(stamp.time)), stamp);
        if (unread > max_payload_bytes) return false;
        stream_.discard(unread);  // the frames behind a bad one are still good
        return !stream_.is_cut_off();
    }

private:
    struct Loan {
        std::uint32_t number = 0;
        /// Tells the sender that the buffer is free, once its last copy is gone.
        Owner notice;
    };

    [[nodiscard]] static Timestamp stamp_from(std::uint64_t stated_us) {
        constexpr std::chrono::years oldest(10);
        const auto now = Clock::now();
        if (stated_us == 0) return {now};
        const auto wall_us = static_cast<std::uint64_t>(wall_now().time_since_epoch().count());
        // A time in the future shows a sender whose clock is wrong.
        return {now - std::min<Microseconds>(Microseconds(wall_us - std::min(stated_us, wall_us)), oldest),
                stated_us <= wall_us};
    }

    /// Returns how many of the frame's bytes are still in the stream.
    std::size_t take_frame(const FrameHeader& header, Clock::time_point exposure, Timestamp stamp) {
        const auto side = static_cast<Side>(header.side);
        const bool is_lent = (header.flags & FrameHeader::is_in_shared_buffer) != 0;
        const Loan loan = is_lent ? receive_loan() : Loan();
        std::size_t unread = is_lent ? 0 : header.payload_bytes;
        if (side == Side::back && cameras_ == 1) {
            replies_.send(error_json("bad_header", "a back frame, but this lane's recipe says 'cameras: 1'"));
            return unread;
        }
        sides_carried_[side] = true;
        Frame frame{.id = std::to_string(header.id),
                    .side = side,
                    .origin = fmt::format("the {} frame", name_of(side)),
                    .number = header.id,
                    .exposure = exposure,
                    .stamp = stamp};
        try {
            Payload payload = checked_layout(header);
            Reservation place = intake_.admit(side, header.payload_bytes, sides_carried_);
            if (is_lent) {
                borrow(loan, header.payload_bytes, payload);
            } else {
                receive(header.payload_bytes, payload);
            }
            if (stream_.is_cut_off()) {
                throw FrameError(FaultCode::unreadable, "the sender stalled or left in mid-frame");
            }
            frame.fetch = [payload = std::move(payload), place = std::move(place)](const Allocate&) {
                return payload;
            };
            unread = 0;
        } catch (const FrameError& error) {
            replies_.send(error_json(stream_.is_cut_off() ? "cut_short" : "bad_header",
                                     fmt::format("{} {}: {}", name_of(side), frame.id, error.what())));
            frame.fetch = failing_with(error.fault());
        } catch (const std::exception& error) {
            frame.fetch = failing_with(fault_from(error));
        }
        frame.arrival = Clock::now();
        if ((header.flags & FrameHeader::asks_for_result) != 0) {
            frame.receipt.requester = replies_.requester();
        }
        intake_.submit(std::move(frame));
        return unread;
    }

    void receive(std::size_t bytes, Payload& payload) {
        const HostMemory memory = intake_.allocate(bytes);
        stream_.receive({memory.get(), bytes});
        payload.owner = memory;
        payload.bytes = {memory.get(), bytes};
    }

    Loan receive_loan() {
        std::uint32_t number = 0;
        if (stream_.receive_into(number) < sizeof number) return {};
        return {number, {this, [number, requester = replies_.requester()](const void*) {
                             requester->answer(fmt::format(R"({{"free":{}}})", number));
                         }}};
    }

    void borrow(const Loan& loan, std::size_t bytes, Payload& payload) const {
        const auto start = buffers_.find(loan.number, bytes);
        payload.owner = both(start, loan.notice);
        payload.bytes = {start.get(), bytes};
        payload.is_borrowed = true;
    }

    SenderStream& stream_;
    ReplyChannel& replies_;
    int cameras_;
    Intake& intake_;
    SharedBuffers buffers_;
    Each<Side, bool> sides_carried_{};
};

}  // namespace

FrameConnection::FrameConnection(std::shared_ptr<ReplyChannel> replies, const FrameRules& rules,
                                 Intake& intake)
    : thread_([this, replies = std::move(replies), rules, &intake](const std::stop_token& stop) {
          const std::stop_callback wake(stop, [&] { replies->wakeup().signal(); });
          SenderStream stream(replies, stop, rules.stall_timeout, rules.stalls);
          MessageReader reader(stream, *replies, rules.cameras, intake);
          for (RightOfWay::Claim claim(rules.right_of_way);
               stream.wait_for_input(rules.idle_timeout) && reader.read_next(); claim.renew()) {
              last_active_ = Clock::now();
          }
          stream.finish(rules.idle_timeout);
          has_ended_ = true;
      }) {}

}  // namespace oresight
