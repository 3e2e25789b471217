// Starts threads before main with no signal blocked, as OpenBLAS does.
#include <pthread.h>
#include <unistd.h>

#include <thread>

namespace {

[[gnu::constructor]] void start_threads() {
    for (int count = 0; count < 2; ++count) {
        std::thread thread([] {
            while (true) pause();
        });
        pthread_setname_np(thread.native_handle(), "early");
        thread.detach();
    }
}

}  // namespace
