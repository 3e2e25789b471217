#pragma once

#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace oresight {

/// Returns the set for the main thread to wait for. Call it there, before starting any thread.
inline sigset_t take_signals(std::initializer_list<int> numbers) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : numbers) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    // Threads that a library started before `main` block nothing, so they pass a signal on to the main
    // thread.
    struct sigaction forward {};
    forward.sa_handler = [](int number) { tgkill(getpid(), getpid(), number); };
    forward.sa_flags = SA_RESTART;
    for (const int number : numbers) sigaction(number, &forward, nullptr);
    return signals;
}

}  // namespace oresight
