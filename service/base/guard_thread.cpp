#include "service/base/guard_thread.hpp"

#include <thread>

#include "service/base/queue.hpp"

namespace oresight {

struct GuardThread::Mailbox {
    void work() {
        while (auto task = tasks.pop()) {
            (*task)();
            task.reset();
            std::unique_lock lock(mutex);
            --unfinished;
            lock.unlock();
            finished.notify_one();
        }
    }

    Queue<std::function<void()>> tasks;
    std::mutex mutex;
    std::condition_variable_any finished;
    std::atomic<int> unfinished = 0;
};

GuardThread::GuardThread() : mailbox_(std::make_shared<Mailbox>()) {
    std::thread(&Mailbox::work, mailbox_).detach();
}

GuardThread::~GuardThread() {
    mailbox_->tasks.close();
}

void GuardThread::post(std::function<void()> task) {
    ++mailbox_->unfinished;
    mailbox_->tasks.push(std::move(task));
}

bool GuardThread::wait_until_idle(Milliseconds patience, const std::stop_token& stop) {
    std::unique_lock lock(mailbox_->mutex);
    return mailbox_->finished.wait_for(lock, stop, patience, [this] { return mailbox_->unfinished == 0; });
}

}  // namespace oresight
