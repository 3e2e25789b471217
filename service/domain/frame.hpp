#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/base/files.hpp"
#include "service/base/held.hpp"
#include "service/domain/receipt.hpp"

namespace oresight {

/// The values are those of the frame socket.
enum class PayloadFormat : std::uint8_t {
    bgr8,
    rgb8,
    image_file,
    bayer_rg8,
    bayer_gr8,
    bayer_gb8,
    bayer_bg8
};

/// Holds the largest frame with room for padding.
inline constexpr std::size_t max_payload_bytes = 1024 * megabyte;

/// A frame's bytes as they arrived.
struct Payload {
    Owner owner;
    Bytes bytes;
    PayloadFormat format = PayloadFormat::image_file;
    Size size;               ///< of raw pixels
    std::size_t stride = 0;  ///< of raw pixels
    /// The sender needs these bytes back for its next frames, so they must not be kept.
    bool is_borrowed = false;
};

/// What is known of a watched file's past.
struct FileHistory {
    WallTime written;
    /// An earlier file of this name has been judged.
    bool reuses_name = false;
};

/// One camera's picture of one trigger.
struct Frame {
    std::string id;
    Side side = Side::front;
    /// Names the frame in messages, as in "front/7.bmp".
    std::string origin;
    /// Runs once, on a worker. Throws `FrameError` where the frame is bad.
    std::function<Payload(const Allocate&)> fetch;
    /// Of its last byte.
    Clock::time_point arrival = Clock::now();
    /// When it began to arrive, or may have begun to wait for the daemon.
    Clock::time_point earliest = arrival;
    /// It was found by a scan, after a time in which nobody watched, so its stone is gone.
    bool is_stale = false;
    std::optional<FileHistory> history;
    std::vector<Receipt> receipts;

    /// A message that names this frame.
    [[nodiscard]] std::string about(const std::string& cause) const {
        return origin.empty() ? cause : origin + ": " + cause;
    }
};

inline Fault missing(Side side, std::string_view detail) {
    return {side == Side::front ? FaultCode::missing_front : FaultCode::missing_back,
            fmt::format("no {} frame {}", name_of(side), detail)};
}

/// A `Frame::fetch` for a frame that is known to be bad.
inline auto failing_with(Fault fault) {
    return [fault = std::move(fault)](const Allocate&) -> Payload {
        throw FrameError(fault.code, "{}", fault.message);
    };
}

}  // namespace oresight
