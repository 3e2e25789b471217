#include "service/net/admission.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>

#include "service/base/log.hpp"

namespace oresight {
namespace {

/// Opens nothing itself. Descriptors are handed out from the bottom, so the top usually answers at once.
bool has_free_descriptors(int wanted, int limit) {
    for (int number = limit - 1; number >= 0 && wanted > 0; --number) {
        if (fcntl(number, F_GETFD) < 0) --wanted;
    }
    return wanted == 0;
}

}  // namespace

std::optional<std::string> why_full(const PortSettings& port, std::size_t clients) {
    if (clients >= port.max_connections) {
        return fmt::format("this port already has {} clients", port.max_connections);
    }
    // One client each costs little, and no port is then shut by the clients of another.
    if (clients == 0) return std::nullopt;

    // One share is for files, and a second for the essential ports.
    const int limit = getdtablesize();
    const int share = std::min(limit / 8, 256);
    if (has_free_descriptors(port.is_essential ? share : 2 * share, limit)) return std::nullopt;

    std::string cause =
        fmt::format("the limit of {} open files leaves no room for more clients; raise LimitNOFILE", limit);
    if (static std::atomic_flag has_warned; !has_warned.test_and_set()) log::warning("{}", cause);
    return cause;
}

}  // namespace oresight
