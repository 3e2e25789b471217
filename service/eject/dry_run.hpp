#pragma once

#include <functional>

#include "service/eject/planner.hpp"
#include "service/eject/schedule.hpp"

namespace oresight::eject {

/// A lane's nozzles on a simulated clock, with valves that always obey.
class DryRun {
public:
    /// `take` gets each pulse as it is released. Those of one valve may overlap.
    DryRun(const Geometry& geometry, const NozzleSettings& settings, std::function<void(const Pulse&)> take)
        : speed_m_s_(geometry.speed_m_s),
          planner_(geometry, settings),
          schedule_(geometry, settings),
          take_(std::move(take)) {}

    /// The result is ready at that time.
    void add(Result& result, const Exposure& exposure, Clock::time_point ready) {
        run_until(ready);
        schedule_.add(planner_.plan(result, exposure, speed_m_s_), now_);
    }
    void set_speed(double speed_m_s) { schedule_.set_speed(speed_m_s_ = speed_m_s, now_); }

    void run_until(Clock::time_point end) {
        for (auto due = schedule_.next_due(); due && *due <= end; due = schedule_.next_due()) {
            now_ = std::max(now_, *due);
            for (const Pulse& pulse : schedule_.release(now_, now_)) take_(pulse);
            schedule_.confirm(Clock::time_point::max(), now_);
        }
        now_ = std::max(now_, end);
    }

    [[nodiscard]] const Planner& planner() const { return planner_; }
    [[nodiscard]] Schedule& schedule() { return schedule_; }

private:
    double speed_m_s_;
    Planner planner_;
    Schedule schedule_;
    std::function<void(const Pulse&)> take_;
    Clock::time_point now_;
};

}  // namespace oresight::eject
