#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/base/files.hpp"
#include "service/base/held.hpp"
#include "service/base/time.hpp"
#include "service/domain/fault.hpp"
#include "service/domain/names.hpp"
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
    bayer_bg8,
    /// Only cameras give it.
    mono8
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

/// Gives a frame's bytes, or throws `FrameError`. It runs once, on a worker.
using Fetch = std::function<Payload(const Allocate&)>;

/// When a frame's last row was taken, as closely as can be told.
struct Timestamp {
    Clock::time_point time;
    /// Its source says so. Otherwise that is when the frame was first seen, and the truth is no later.
    bool is_stated = false;
};

/// One camera's picture of one trigger.
struct Frame {
    std::string id;
    Side side = Side::front;
    /// Names the frame in messages, as in "front/7.bmp".
    std::string origin;
    Fetch fetch;
    /// The trigger's count, where the id is one.
    std::optional<std::uint64_t> number;
    /// Of its last byte.
    Clock::time_point arrival = Clock::now();
    /// When it was taken, as well as its source can tell. Its age runs from here.
    Clock::time_point exposure = arrival;
    /// Set where `exposure` errs towards old, which is safe for an age but would spoil the aim of nozzles.
    std::optional<Timestamp> stamp;
    /// Only its place among the other frames is known, and `exposure` is the earliest that it can be.
    bool is_undated = false;
    /// It is from a time in which nobody watched, so its stone is gone.
    bool is_stale = false;
    /// Its camera has used this id before.
    bool reuses_id = false;
    /// And for the very same picture.
    bool is_repeat = false;
    /// Its source will hand it in again after a restart, unless it has had a result.
    bool outlasts_stop = false;
    Receipt receipt;

    /// It goes behind the live frames.
    [[nodiscard]] bool can_wait() const { return is_stale || is_repeat; }

    /// A message that names this frame.
    [[nodiscard]] std::string about(const std::string& cause) const {
        return origin.empty() ? cause : origin + ": " + cause;
    }
};

inline Fault missing(Side side, std::string_view detail) {
    return {side == Side::front ? FaultCode::missing_front : FaultCode::missing_back,
            fmt::format("no {} frame {}", name_of(side), detail)};
}

/// For a frame that is known to be bad.
inline Fetch failing_with(Fault fault) {
    return [fault = std::move(fault)](const Allocate&) -> Payload {
        throw FrameError(fault.code, "{}", fault.message);
    };
}

}  // namespace oresight
