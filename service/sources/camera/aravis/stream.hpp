#pragma once

#include <mutex>

#include "service/sources/camera/aravis/glib.hpp"
#include "service/sources/camera/camera.hpp"
#include "service/sources/camera/pixel_format.hpp"

namespace oresight::aravis {

/// Receives a camera's frames straight into the receiver's memory, on Aravis's thread. Any thread may call
/// it.
class Stream {
public:
    /// What the camera was set to send.
    struct Layout {
        std::size_t payload_bytes = 0;
        ArvPixelFormat code = 0;
        PixelFormat format;
    };

    Stream(ArvDevice* device, const Layout& layout, Camera::Receiver receiver);
    ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    [[nodiscard]] LinkCounts counts() const;

private:
    static void on_event(void* stream, ArvStreamCallbackType type, ArvBuffer* buffer);
    void take_frames();
    void offer(HostMemory memory);
    [[nodiscard]] HostMemory allocate() const;
    [[nodiscard]] std::optional<Capture::Leader> leader_of(ArvBuffer* buffer, Clock::time_point now);
    [[nodiscard]] Fetch fetch_from(ArvBuffer* buffer, const HostMemory& memory) const;

    const Layout layout_;
    const bool is_gige_;
    mutable std::mutex mutex_;
    /// Nothing until the stream is set up, and once it ends.
    std::optional<Camera::Receiver> receiver_;
    LinkCounts counts_{};
    /// Between the wall clock and ours, at the last frame.
    Clock::duration wall_offset_;
    Object<ArvStream> stream_;
};

}  // namespace oresight::aravis
