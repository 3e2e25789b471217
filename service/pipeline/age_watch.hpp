#pragma once

#include "service/domain/alarms.hpp"
#include "service/domain/result.hpp"
#include "service/health/ailment.hpp"

namespace oresight {

/// Raises the alarms for a lane that cannot keep to its time limit. One thread at a time uses it.
class AgeWatch {
public:
    AgeWatch(Alarms& alarms, const std::string& lane)
        : overload_alarm_({alarms, "overloaded", lane}, std::chrono::seconds(10)),
          late_alarm_(alarms, "results_late", lane) {}

    /// For each live result, once it has its `publication`.
    void note(const Result& result, Clock::time_point now);

private:
    LingeringAlarm overload_alarm_;
    const AlarmSwitch late_alarm_;
    health::Streak late_;
};

}  // namespace oresight
