#pragma once

#include <atomic>

namespace oresight::test {

/// Kinds of call on files, as bits.
namespace calls {
inline constexpr unsigned syncs = 1;
inline constexpr unsigned writes = 2;
inline constexpr unsigned reads = 4;
/// Opening, listing and asking for a status.
inline constexpr unsigned lookups = 8;
inline constexpr unsigned all = syncs | writes | reads | lookups;
}  // namespace calls

/// The content of the file that a test and the slow_files module both map.
struct SlowFilesControl {
    std::atomic<unsigned> slow_calls;
    /// With 0, a call waits for as long as its kind is slow.
    std::atomic<int> delay_ms;
    /// Calls that are waiting now.
    std::atomic<int> waiting;
};

}  // namespace oresight::test
