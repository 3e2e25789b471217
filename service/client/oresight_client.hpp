// A frame grabber's side of oresight's frame socket; docs/frame-socket.md describes the protocol.
// This header needs only Linux and C++17, so copy it into your project.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace oresight::client {

/// The 32 bytes that start every message, for a little-endian machine.
struct Header {
    static constexpr std::uint8_t asks_for_result = 1;
    /// In place of the payload, the number of the shared buffer that holds it follows, as 4 bytes.
    static constexpr std::uint8_t is_in_shared_buffer = 2;
    /// A `format` that offers the attached memfd as shared buffer number `id`.
    static constexpr std::uint8_t offers_buffer = 128;

    std::array<char, 4> magic{'O', 'R', 'S', 'F'};
    std::uint8_t version = 1;
    std::uint8_t side = 0;    ///< 0 front, 1 back
    std::uint8_t format = 0;  ///< 0 BGR8, 1 RGB8, 2 an image file, 3 to 6 BayerRG8, GR8, GB8, BG8
    std::uint8_t flags = 0;
    std::uint64_t id = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t row_bytes = 0;  ///< 0 where rows are tight
    std::uint32_t payload_bytes = 0;
};
static_assert(sizeof(Header) == 32);

/// Version 2 adds when the frame was taken, so that time in the sender's queue counts towards its age.
struct TimedHeader {
    TimedHeader(Header first, std::chrono::system_clock::time_point exposure)
        : header(first),
          exposure_us(static_cast<std::uint64_t>(
              std::chrono::duration_cast<std::chrono::microseconds>(exposure.time_since_epoch()).count())) {
        header.version = 2;
    }

    Header header;
    std::uint64_t exposure_us;  ///< since 1970 in UTC, or 0 where it is not known
};
static_assert(sizeof(TimedHeader) == 40);

/// Hands frames to a daemon on the same machine without copying them. One thread at a time uses it.
/// Failures throw `std::system_error`.
class SharedFrames {
public:
    /// Gets each line from the daemon that is a result or an error.
    using LineHandler = std::function<void(const std::string&)>;

    struct Buffer {
        std::uint32_t number;
        std::uint8_t* bytes;
    };

    SharedFrames(const std::string& socket_file, std::uint32_t buffers, std::size_t bytes_each,
                 LineHandler on_line)
        : socket_(owned(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")),
          on_line_(std::move(on_line)) {
        sockaddr_un address{AF_UNIX, {}};
        socket_file.copy(address.sun_path, sizeof address.sun_path - 1);
        check(connect(*socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
              socket_file);
        for (std::uint32_t number = 0; number < buffers; ++number) offer_buffer(number, bytes_each);
    }

    /// A buffer to fill. Waits while the daemon holds them all.
    Buffer acquire() {
        while (receive(free_.empty() ? 0 : MSG_DONTWAIT) && free_.empty()) continue;
        if (free_.empty()) throw std::system_error(ECONNRESET, std::generic_category(), "oresight");
        const std::uint32_t number = free_.front();
        free_.pop_front();
        return {number, buffers_[number].get()};
    }

    /// The buffer is the daemon's until `acquire` returns it again.
    void submit(Buffer buffer, Header header) {
        header.flags |= Header::is_in_shared_buffer;
        send_frame({&header, sizeof header}, buffer.number);
    }
    void submit(Buffer buffer, TimedHeader timed) {
        timed.header.flags |= Header::is_in_shared_buffer;
        send_frame({&timed, sizeof timed}, buffer.number);
    }

    /// Waits for more lines from the daemon. False once it has closed.
    bool receive(int flags = 0) {
        std::array<char, 4096> chunk{};
        const ssize_t got = recv(*socket_, chunk.data(), chunk.size(), flags);
        if (got <= 0) return got < 0 && (errno == EAGAIN || errno == EINTR);
        received_.append(chunk.data(), static_cast<std::size_t>(got));
        for (std::size_t end = 0; (end = received_.find('\n')) != std::string::npos;
             received_.erase(0, end + 1)) {
            if (const std::string start = R"({"free":)"; received_.compare(0, start.size(), start) == 0) {
                free_.push_back(static_cast<std::uint32_t>(std::stoul(received_.substr(start.size(), 10))));
            } else {
                on_line_(received_.substr(0, end));
            }
        }
        return true;
    }

    /// Waits for the results that are still owed.
    void finish() {
        shutdown(*socket_, SHUT_WR);
        while (receive()) continue;
    }

private:
    using Descriptor = std::shared_ptr<const int>;

    static void check(bool succeeded, const std::string& what) {
        if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
    }

    static Descriptor owned(int descriptor, const std::string& what) {
        check(descriptor >= 0, what);
        const auto value = std::make_shared<int>(descriptor);
        return {value.get(), [value](const int* open) { close(*open); }};
    }

    void send_frame(iovec header, std::uint32_t buffer_number) {
        std::array<iovec, 2> parts{header, {&buffer_number, sizeof buffer_number}};
        msghdr message{};
        message.msg_iov = parts.data();
        message.msg_iovlen = parts.size();
        check(sendmsg(*socket_, &message, MSG_NOSIGNAL) > 0, "send");
    }

    void offer_buffer(std::uint32_t number, std::size_t bytes) {
        const Descriptor memory =
            owned(memfd_create("oresight-frame", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create");
        // The daemon refuses a buffer that could shrink while it is being read.
        check(ftruncate(*memory, static_cast<off_t>(bytes)) == 0 &&
                  fcntl(*memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0,
              "seal");
        void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, *memory, 0);
        check(start != MAP_FAILED, "mmap");
        buffers_.emplace_back(static_cast<std::uint8_t*>(start),
                              [bytes](std::uint8_t* mapped) { munmap(mapped, bytes); });
        free_.push_back(number);

        Header header;
        header.format = Header::offers_buffer;
        header.id = number;
        iovec part{&header, sizeof header};
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
        const msghdr message{nullptr, 0, &part, 1, control.data(), control.size(), 0};
        const cmsghdr attachment{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(control.data(), &attachment, sizeof attachment);
        std::memcpy(&control[CMSG_LEN(0)], memory.get(), sizeof(int));
        check(sendmsg(*socket_, &message, MSG_NOSIGNAL) > 0, "send");
    }

    Descriptor socket_;
    LineHandler on_line_;
    std::vector<std::shared_ptr<std::uint8_t>> buffers_;
    std::deque<std::uint32_t> free_;
    std::string received_;
};

}  // namespace oresight::client
