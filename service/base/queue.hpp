#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>

namespace oresight {

/// Hands items from thread to thread, in order. Whoever sends keeps it bounded.
template <typename Item>
class Queue {
public:
    void push(Item item) {
        {
            const std::scoped_lock lock(mutex_);
            items_.push_back(std::move(item));
        }
        filled_.notify_one();
    }

    /// Waits for an item. Nothing once the queue is empty, and closed or told to `stop`.
    std::optional<Item> pop(const std::stop_token& stop = {}) {
        const std::stop_callback on_stop(stop, [this] { close(); });
        std::unique_lock lock(mutex_);
        filled_.wait(lock, [this] { return is_closed_ || !items_.empty(); });
        if (items_.empty()) return std::nullopt;
        std::optional<Item> item = std::move(items_.front());
        items_.pop_front();
        return item;
    }

    void close() {
        const std::scoped_lock lock(mutex_);
        is_closed_ = true;
        filled_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::deque<Item> items_;
    bool is_closed_ = false;
};

}  // namespace oresight
