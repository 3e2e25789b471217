#pragma once

#include <algorithm>
#include <mutex>

#include "service/domain/frame.hpp"

namespace oresight {

/// A frame's bytes, held in case the archive wants its pair. Any thread may call it.
class Evidence {
public:
    /// Stands for a frame that there was no room to hold.
    Evidence() = default;
    Evidence(Payload payload, Reservation room) : room_(std::move(room)), payload_(std::move(payload)) {}

    [[nodiscard]] bool was_dropped() const { return !room_; }

    [[nodiscard]] Payload payload() const {
        const std::scoped_lock lock(mutex_);
        return payload_;
    }

    /// Copies borrowed bytes, so that a slow disk cannot leave their sender without buffers.
    void stop_borrowing(const Allocate& allocate) {
        const std::scoped_lock lock(mutex_);
        if (!std::exchange(payload_.is_borrowed, false)) return;
        HostMemory copy;
        try {
            copy = allocate(payload_.bytes.size());
        } catch (const std::exception&) {
            return;  // the sender then waits a little longer for this buffer
        }
        payload_.bytes = {copy.get(), std::copy_n(payload_.bytes.data(), payload_.bytes.size(), copy.get())};
        payload_.owner = copy;
    }

private:
    const Reservation room_;
    mutable std::mutex mutex_;
    Payload payload_;
};

}  // namespace oresight
