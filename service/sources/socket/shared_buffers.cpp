#include "service/sources/socket/shared_buffers.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>

namespace oresight {

void SharedBuffers::add(std::uint64_t number, const FileDescriptor& memory) {
    constexpr std::uint64_t most_buffers = 256;
    if (number >= most_buffers) throw Error("shared buffers are numbered from 0 to {}", most_buffers - 1);
    if (!memory) {
        throw Error("no memfd came with shared buffer {}; they pass only over a Unix socket", number);
    }
    // Reading raises SIGBUS past the end of a buffer that shrank, or where no huge page is left to fill a
    // hole.
    const int seals = fcntl(memory.get(), F_GET_SEALS);
    struct statfs kind {};
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstatfs(memory.get(), &kind) != 0 ||
        kind.f_type != TMPFS_MAGIC) {
        throw Error("shared buffer {} must be a memfd sealed with F_SEAL_SHRINK, and without MFD_HUGETLB",
                    number);
    }
    const std::size_t bytes = checked_size(memory, "a shared buffer", max_payload_bytes);
    void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, memory.get(), 0);
    if (start == MAP_FAILED) throw Error("shared buffer {} cannot be mapped: {}", number, last_error());
    mappings_[number] = {{static_cast<const std::uint8_t*>(start),
                          [start, bytes](const std::uint8_t*) { munmap(start, bytes); }},
                         bytes};
}

std::shared_ptr<const std::uint8_t> SharedBuffers::find(std::uint32_t number, std::size_t bytes) const {
    const auto found = mappings_.find(number);
    if (found == mappings_.end()) {
        throw FrameError(FaultCode::unreadable, "shared buffer {} was never offered", number);
    }
    if (found->second.bytes < bytes) {
        throw FrameError(FaultCode::wrong_size, "the payload has {} bytes, and shared buffer {} only {}",
                         bytes, number, found->second.bytes);
    }
    return found->second.start;
}

}  // namespace oresight
