#pragma once

#include <deque>

#include "service/sources/camera/trigger_matcher.hpp"

namespace oresight {

/// The triggers that wait for a busy lane. It has no clock and no threads.
class TriggerQueue {
public:
    void push(Captures trigger) {
        // Faults take little memory, but a lane that is stuck must not gather them for ever.
        constexpr std::size_t most_waiting = 100'000;
        if (shed_.size() + whole_.size() < most_waiting) whole_.push_back(std::move(trigger));
    }

    [[nodiscard]] std::optional<Captures> pop() {
        std::deque<Captures>& first = shed_.empty() ? whole_ : shed_;
        if (first.empty()) return std::nullopt;
        Captures trigger = std::move(first.front());
        first.pop_front();
        return trigger;
    }

    /// Frees the oldest frames for new ones. If each camera dropped its newest instead, few triggers would
    /// keep both. False where none is left.
    bool shed_oldest() {
        if (whole_.empty()) return false;
        for (std::optional<Capture>& capture : shed_.emplace_back(std::move(whole_.front())).sides) {
            if (capture) capture->shed();
        }
        whole_.pop_front();
        return true;
    }

private:
    std::deque<Captures> shed_;
    std::deque<Captures> whole_;
};

}  // namespace oresight
