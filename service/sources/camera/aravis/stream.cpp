#include "service/sources/camera/aravis/stream.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "service/base/priority.hpp"
#include "service/codec/image_header.hpp"
#include "service/sources/camera/socket_buffer.hpp"

namespace oresight::aravis {
namespace {

/// Each is replaced as soon as its frame is done, so these only have to cover frames that await a resend.
int buffers_for(std::size_t payload_bytes) {
    return static_cast<int>(std::clamp<std::size_t>(48 * megabyte / payload_bytes, 4, 64));
}

// Aravis keeps its socket to itself, and would widen it only once a first frame is already pouring in.
void widen_socket_at(std::uint16_t port) {
    const auto bytes = static_cast<int>(wanted_socket_buffer_bytes);
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        const int socket = std::stoi(entry.path().filename());
        sockaddr_in own{};
        socklen_t size = sizeof own;
        if (getsockname(socket, reinterpret_cast<sockaddr*>(&own), &size) == 0 && own.sin_family == AF_INET &&
            ntohs(own.sin_port) == port) {
            setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
        }
    }
}

Clock::duration wall_offset_at(Clock::time_point now) {
    return wall_now().time_since_epoch() - now.time_since_epoch();
}

}  // namespace

Stream::Stream(ArvDevice* device, const Layout& layout, Camera::Receiver receiver)
    : layout_(layout),
      is_gige_(ARV_IS_GV_DEVICE(device) == TRUE),
      wall_offset_(wall_offset_at(Clock::now())),
      stream_(call(arv_device_create_stream, device, on_event, this)) {
    if (is_gige_) {
        g_object_set(stream_.get(), "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_FIXED, "socket-buffer-size",
                     0, nullptr);
        widen_socket_at(arv_gv_stream_get_port(ARV_GV_STREAM(stream_.get())));
    }
    std::vector<HostMemory> buffers;
    while (std::ssize(buffers) < buffers_for(layout.payload_bytes)) {
        if (!buffers.emplace_back(receiver.allocate(layout.payload_bytes))) {
            throw CameraUnavailable("its earlier frames still fill the memory");
        }
    }
    const std::scoped_lock lock(mutex_);
    for (HostMemory& memory : buffers) offer(std::move(memory));
    receiver_ = std::move(receiver);
}

// Aravis still reports the frames in hand while its stream is being freed.
Stream::~Stream() {
    const std::scoped_lock lock(mutex_);
    receiver_.reset();
}

LinkCounts Stream::counts() const {
    std::unique_lock lock(mutex_);
    LinkCounts counts = counts_;
    lock.unlock();
    guint64 whole = 0;
    guint64 failed = 0;
    guint64 underruns = 0;
    arv_stream_get_statistics(stream_.get(), &whole, &failed, &underruns);
    counts[LinkEvent::underruns] += underruns;
    if (is_gige_) {
        arv_gv_stream_get_statistics(ARV_GV_STREAM(stream_.get()), &counts[LinkEvent::resent_packets],
                                     &counts[LinkEvent::lost_packets]);
    }
    return counts;
}

// Each frame gets a new ArvBuffer, since one that lost its first packet would keep an older frame's id and
// time.
void Stream::offer(HostMemory memory) {
    std::uint8_t* bytes = memory.get();
    arv_stream_push_buffer(
        stream_.get(), arv_buffer_new_full(layout_.payload_bytes, bytes, new HostMemory(std::move(memory)),
                                           [](void* owner) { delete static_cast<HostMemory*>(owner); }));
}

void Stream::on_event(void* stream, ArvStreamCallbackType type, ArvBuffer* /*buffer*/) {
    auto& self = *static_cast<Stream*>(stream);
    // Aravis's thread for USB spins while its camera is unplugged.
    if (type == ARV_STREAM_CALLBACK_TYPE_INIT && self.is_gige_) keep_time_closely(Urgency::packets);
    if (type == ARV_STREAM_CALLBACK_TYPE_BUFFER_DONE) self.take_frames();
}

HostMemory Stream::allocate() const try {
    return receiver_->allocate(layout_.payload_bytes);
} catch (const std::exception&) {
    return nullptr;
}

void Stream::take_frames() {
    const std::scoped_lock lock(mutex_);
    while (receiver_) {
        const Object<ArvBuffer> buffer(arv_stream_try_pop_buffer(stream_.get()));
        if (!buffer) return;
        const auto now = Clock::now();
        const HostMemory& memory = *static_cast<const HostMemory*>(arv_buffer_get_user_data(buffer.get()));
        Capture capture{leader_of(buffer.get(), now), now};
        ++counts_[LinkEvent::frames];
        if (arv_buffer_get_status(buffer.get()) != ARV_BUFFER_STATUS_SUCCESS) {
            ++counts_[LinkEvent::torn_frames];
            capture.fetch = failing_with({FaultCode::unreadable, "some of its packets were lost"});
            offer(memory);
        } else if (HostMemory next = allocate()) {
            capture.fetch = fetch_from(buffer.get(), memory);
            capture.bytes = layout_.payload_bytes;
            offer(std::move(next));
        } else {
            ++counts_[LinkEvent::underruns];
            capture.shed();
            offer(memory);
        }
        receiver_->take(std::move(capture));
    }
}

// Aravis notes the first packet's arrival by the wall clock, which is of no use across a step.
std::optional<Capture::Leader> Stream::leader_of(ArvBuffer* buffer, Clock::time_point now) {
    const Clock::duration offset = wall_offset_at(now);
    const bool has_stepped =
        std::chrono::abs(offset - std::exchange(wall_offset_, offset)) > Microseconds(100);
    const std::chrono::nanoseconds wall(arv_buffer_get_system_timestamp(buffer));
    if (wall.count() == 0) return std::nullopt;
    return Capture::Leader{arv_buffer_get_frame_id(buffer),
                           std::chrono::nanoseconds(arv_buffer_get_timestamp(buffer)),
                           has_stepped ? std::nullopt : std::optional(Clock::time_point(wall - offset))};
}

Fetch Stream::fetch_from(ArvBuffer* buffer, const HostMemory& memory) const try {
    if (arv_buffer_get_n_parts(buffer) == 0) throw FrameError(FaultCode::unsupported, "it holds no picture");
    if (arv_buffer_get_image_pixel_format(buffer) != layout_.code) {
        throw FrameError(FaultCode::unsupported, "it is not in the PixelFormat that was set");
    }
    std::size_t bytes = 0;
    const auto* start = static_cast<const std::uint8_t*>(arv_buffer_get_image_data(buffer, &bytes));
    const auto offset = static_cast<std::size_t>(start - memory.get());
    if (offset > layout_.payload_bytes) throw FrameError(FaultCode::unsupported, "it holds no picture");
    int padding = 0;
    arv_buffer_get_image_padding(buffer, &padding, nullptr);
    const Payload payload{
        .owner = memory,
        .bytes = {start, std::min(bytes, layout_.payload_bytes - offset)},
        .size = checked_frame_size(arv_buffer_get_image_width(buffer), arv_buffer_get_image_height(buffer))};
    return [payload, format = layout_.format, padding](const Allocate& allocate) {
        return to_8_bits(payload, format, padding, allocate);
    };
} catch (const FrameError& error) {
    return failing_with(error.fault());
}

}  // namespace oresight::aravis
