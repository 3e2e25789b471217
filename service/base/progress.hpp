#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string_view>

#include "service/base/time.hpp"

namespace oresight {

/// The steps that threads are in the middle of, from which the watchdog tells stuck from idle.
/// Any thread may call it.
class Progress {
public:
    struct Started {
        std::string_view activity;
        Clock::time_point time;
    };

    class Step {
    public:
        /// `activity` is a literal, such as "inspecting a frame".
        Step(Progress& progress, std::string_view activity) : progress_(progress) {
            const std::scoped_lock lock(progress.mutex_);
            entry_ = progress.steps_.insert(progress.steps_.end(), {activity, Clock::now()});
        }
        ~Step() {
            const std::scoped_lock lock(progress_.mutex_);
            progress_.steps_.erase(entry_);
        }
        Step(const Step&) = delete;
        Step& operator=(const Step&) = delete;

    private:
        Progress& progress_;
        std::list<Started>::iterator entry_;
    };

    /// What some thread has been at for longer than `patience`.
    [[nodiscard]] std::optional<std::string_view> stuck(
        Clock::duration patience = std::chrono::seconds(10)) const {
        const std::scoped_lock lock(mutex_);
        if (steps_.empty() || Clock::now() - steps_.front().time <= patience) return std::nullopt;
        return steps_.front().activity;
    }

private:
    mutable std::mutex mutex_;
    std::list<Started> steps_;
};

}  // namespace oresight
