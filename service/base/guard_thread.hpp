#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <stop_token>

#include "kernels/backend.hpp"
#include "service/base/error.hpp"
#include "service/base/time.hpp"

namespace oresight {

/// Runs calls into a driver or a library on another thread, since a call that hangs cannot be cancelled, only
/// left behind. One thread at a time uses it.
class GuardThread {
public:
    GuardThread();
    /// Leaves the thread to end by itself.
    ~GuardThread();
    GuardThread(const GuardThread&) = delete;
    GuardThread& operator=(const GuardThread&) = delete;

    /// Throws `Failure` after `patience` or on a stop, so `work` must own all that it touches.
    template <typename Failure = DeviceError, typename Work>
    auto call(Work work, Milliseconds patience, const std::stop_token& stop = {}) {
        const auto promise = std::make_shared<std::promise<decltype(work())>>();
        auto outcome = promise->get_future();
        post([promise, work = std::optional(std::move(work))]() mutable {
            try {
                auto value = (*work)();
                work.reset();  // so that the caller finds its buffers free again
                promise->set_value(std::move(value));
            } catch (...) {
                promise->set_exception(std::current_exception());
            }
        });
        if (!wait_until_idle(patience, stop)) {
            throw Failure(fmt::format("it gave no answer within {} ms", patience.count()));
        }
        return outcome.get();
    }

    /// Does not wait. The task is also destroyed on the other thread.
    void post(std::function<void()> task);
    /// False where a task is still unfinished after `patience`, or at a stop.
    bool wait_until_idle(Milliseconds patience, const std::stop_token& stop = {});

private:
    struct Mailbox;
    std::shared_ptr<Mailbox> mailbox_;
};

}  // namespace oresight
