#include "kernels/host.hpp"

#include <sched.h>
#include <sys/mman.h>

namespace oresight {

int usable_cores() {
    cpu_set_t allowed{};
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

HostMemory allocate_pages(std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    // A row is longer than a small page, so each would cost a TLB miss. Small buffers would in time be given
    // huge pages together, and so become resident far beyond what they use.
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes >= huge_page) madvise(pages, bytes, MADV_HUGEPAGE);
    return {static_cast<std::uint8_t*>(pages), [bytes](std::uint8_t* start) { munmap(start, bytes); }};
}

}  // namespace oresight
