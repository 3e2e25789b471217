#pragma once

#include <list>
#include <mutex>

#include "service/base/time.hpp"

namespace oresight {

/// The steps that threads are in the middle of, which tells stuck from idle. Any thread may call it.
class Progress {
public:
    class Step {
    public:
        explicit Step(Progress& progress) : progress_(progress) {
            const std::scoped_lock lock(progress.mutex_);
            start_ = progress.starts_.insert(progress.starts_.end(), Clock::now());
        }
        ~Step() {
            const std::scoped_lock lock(progress_.mutex_);
            progress_.starts_.erase(start_);
        }
        Step(const Step&) = delete;
        Step& operator=(const Step&) = delete;

    private:
        Progress& progress_;
        std::list<Clock::time_point>::iterator start_;
    };

    /// How long the oldest unfinished step has taken.
    [[nodiscard]] Clock::duration longest(Clock::time_point now) const {
        const std::scoped_lock lock(mutex_);
        return starts_.empty() ? Clock::duration::zero() : now - starts_.front();
    }

private:
    mutable std::mutex mutex_;
    std::list<Clock::time_point> starts_;
};

}  // namespace oresight
