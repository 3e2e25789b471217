#pragma once

#include <csignal>
#include <initializer_list>

namespace oresight {

/// Returns the set to wait for. Call it before any thread exists, so that all of them inherit the mask.
inline sigset_t block_signals(std::initializer_list<int> numbers) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : numbers) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

}  // namespace oresight
