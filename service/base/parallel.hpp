#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

#include "kernels/host.hpp"

namespace oresight {

/// Calls `work` for every index below `count`, on up to `most_threads` cores, and passes on its exceptions.
inline void for_each_in_parallel(std::size_t count,
                                 const std::function<void(std::size_t thread, std::size_t index)>& work,
                                 int most_threads = usable_cores()) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> threads(static_cast<std::size_t>(std::min(most_threads, usable_cores())));
    for (std::size_t thread = 0; thread < threads.size(); ++thread) {
        threads[thread] = std::async(std::launch::async, [&, thread] {
            for (std::size_t index = next++; index < count; index = next++) work(thread, index);
        });
    }
    for (auto& thread : threads) thread.get();
}

}  // namespace oresight
