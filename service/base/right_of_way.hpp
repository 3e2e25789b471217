#pragma once

#include <sched.h>

#include <atomic>
#include <bitset>

#include "service/base/time.hpp"

namespace oresight {

/// Real-time priority for the threads on a frame's way to its verdict, so that they wait for no core. Such a
/// thread holds up all ordinary ones, so it has that priority only for short steps, and only while all of
/// them together leave a third of the machine free. Any thread may call it.
class RightOfWay {
public:
    /// Which of one thread's last steps were long. A new thread is given no second chance.
    struct LongSteps {
        std::bitset<8> recent{1};
    };

    /// Of the thread that makes it, and for that thread alone.
    class Claim {
    public:
        /// With no `rule`, or where the system denies real-time priority, it does nothing.
        explicit Claim(RightOfWay* rule);
        ~Claim() { set_granted(false); }
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;

        /// Between two steps of the thread's work.
        void renew();

    private:
        void set_granted(bool is_granted);

        RightOfWay* rule_;
        int usual_policy_;
        sched_param usual_priority_{};
        Clock::duration used_;
        LongSteps long_steps_;
        bool is_granted_ = false;
    };

    explicit RightOfWay(int cores);

    /// Notes the processor time of a thread's last step, and says whether its next may go first.
    [[nodiscard]] bool grants_after(Clock::duration step, LongSteps& own, Clock::time_point now);

private:
    const int cores_;
    const bool is_allowed_;
    /// When the machine's share for these threads will have paid for all their steps.
    std::atomic<Clock::time_point> paid_at_;
};

}  // namespace oresight
