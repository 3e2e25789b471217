#include "service/base/guard_thread.hpp"

#include <thread>

#include "service/base/queue.hpp"

namespace oresight {

struct GuardThread::Mailbox {
    Queue<std::function<void()>> tasks;
    std::promise<void> ended;
};

GuardThread::GuardThread() : mailbox_(std::make_shared<Mailbox>()), ended_(mailbox_->ended.get_future()) {
    std::thread([mailbox = mailbox_] {
        while (const auto task = mailbox->tasks.pop()) (*task)();
        mailbox->ended.set_value();
    }).detach();
}

GuardThread::~GuardThread() {
    mailbox_->tasks.close();
    if (!is_stuck_) ended_.wait_for(Milliseconds(200));
}

void GuardThread::post(std::function<void()> task) {
    mailbox_->tasks.push(std::move(task));
}

}  // namespace oresight
