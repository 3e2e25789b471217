#pragma once

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace oresight {

/// Lets verdicts have the processor before this thread, also where the daemon has a real-time policy.
inline void stand_back_for_verdicts(int niceness) {
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_OTHER, &no_priority);
    if (niceness > 0) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness);
}

/// How far a thread stands above the rest of the process. A socket's buffer can hold packets, but nothing
/// can hold a stone.
enum class Urgency { verdicts = 1, packets, valves };

inline sched_param raised(sched_param usual, Urgency urgency) {
    return {usual.sched_priority + static_cast<int>(urgency)};
}

/// For a thread that does little, but must do it on time. False where the system denies real-time priority.
inline bool keep_time_closely(Urgency urgency = Urgency::valves) {
    prctl(PR_SET_TIMERSLACK, 1);
    sched_param usual{};
    sched_getparam(0, &usual);
    const sched_param priority = raised(usual, urgency);
    return sched_setscheduler(0, SCHED_FIFO, &priority) == 0;
}

/// The niceness for work that takes long and holds no lock that a verdict needs.
inline constexpr int last_in_line = 19;

}  // namespace oresight
