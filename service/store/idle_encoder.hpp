#pragma once

#include <stop_token>

#include "kernels/image.hpp"
#include "service/base/files.hpp"
#include "service/base/time.hpp"

namespace oresight {

/// Has `oresight image compress` make perceptual JPEGs, on the processor at idle priority. As a process of
/// its own it shares no thread, queue or driver with the verdicts. One thread at a time uses it.
class IdleEncoder {
public:
    /// It works in a hidden folder in that lane's, and removes what a kill has left of one.
    explicit IdleEncoder(const Path& parent);
    ~IdleEncoder();
    IdleEncoder(const IdleEncoder&) = delete;
    IdleEncoder& operator=(const IdleEncoder&) = delete;

    /// False for an hour after it has thrown.
    [[nodiscard]] bool is_willing() const { return Clock::now() >= next_try_; }
    /// Throws `Error` for a picture that is too large, on a stop, and where it fails.
    std::string encode(const ImageView& picture, const std::stop_token& stop);

private:
    const Path folder_;
    Clock::time_point next_try_;
};

}  // namespace oresight
