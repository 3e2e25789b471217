#include "service/base/buffer_pool.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "service/base/files.hpp"
#include "service/base/time.hpp"

namespace oresight {
namespace {

struct Buffer {
    HostMemory memory;
    std::size_t capacity = 0;
    int generation = 0;
    Clock::time_point returned;
};

}  // namespace

struct BufferPool::Spares {
    void put(Buffer buffer) {
        // A pair's. More would stay on every lane that has ever had a burst.
        constexpr std::size_t always_kept = 2;
        // A stream's preview gives back up to half as many at once, and new ones cost a fault for each page.
        constexpr std::size_t most_kept = 256;
        constexpr std::chrono::seconds longest_unused(10);
        const std::scoped_lock lock(mutex);
        if (buffer.generation != generation) return;
        buffer.returned = Clock::now();
        // The newest goes first, since it may still be in a cache.
        buffers.push_front(std::move(buffer));
        while (buffers.size() > most_kept ||
               (buffers.size() > always_kept &&
                buffers.front().returned - buffers.back().returned > longest_unused)) {
            buffers.pop_back();
        }
    }

    /// Without memory where none fits.
    Buffer get(std::size_t capacity) {
        const std::scoped_lock lock(mutex);
        const auto fitting = std::ranges::find_if(buffers, [&](const Buffer& spare) {
            return spare.capacity >= capacity && spare.capacity <= 2 * capacity;
        });
        if (fitting == buffers.end()) return {.capacity = capacity, .generation = generation};
        Buffer buffer = std::move(*fitting);
        buffers.erase(fitting);
        return buffer;
    }

    std::mutex mutex;
    std::deque<Buffer> buffers;
    int generation = 0;
};

BufferPool::BufferPool(Allocate allocate)
    : allocate_(std::move(allocate)), spares_(std::make_shared<Spares>()) {}

HostMemory BufferPool::take(std::size_t bytes) {
    // Compressed frames differ a little in size, and should still share buffers.
    constexpr std::size_t granule = megabyte / 4;
    Buffer buffer = spares_->get(round_up(std::max(bytes, granule), granule));
    if (!buffer.memory) buffer.memory = allocate_(buffer.capacity);
    std::uint8_t* start = buffer.memory.get();
    return {start,
            [spares = spares_, buffer](std::uint8_t* /*start*/) mutable { spares->put(std::move(buffer)); }};
}

void BufferPool::renew() {
    const std::scoped_lock lock(spares_->mutex);
    ++spares_->generation;
    spares_->buffers.clear();
}

}  // namespace oresight
