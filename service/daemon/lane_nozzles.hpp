#pragma once

#include "service/daemon/config.hpp"
#include "service/daemon/firings_file.hpp"
#include "service/eject/bank.hpp"
#include "service/eject/planner.hpp"
#include "service/outlets/status.hpp"
#include "service/pipeline/pair.hpp"

namespace oresight {

/// What the planner needs to know of the pair behind a result.
eject::Exposure exposure_of(const Pair& pair, const Result& result);

/// Wires a lane's results to its bank of valves, and that to the alarms and the state folder.
class LaneNozzles {
public:
    LaneNozzles(const LaneConfig& lane, const Path& state, Alarms& alarms);

    /// The lane calls it, one thread at a time. The result needs its `publication`, though no `seq` yet.
    [[nodiscard]] eject::Plan plan(const Pair& pair, Result& result);
    /// One thread calls it about twice a second. It touches no disk.
    void tick(Clock::time_point now);
    /// One thread at a time calls these two. The first writes only now and then.
    void save_now_and_then(Clock::time_point now);
    void save();

    // Any thread may call these.
    [[nodiscard]] eject::Bank& bank() { return bank_; }
    /// 0 means the configured speed. False, with an alarm, for one that no belt has.
    bool set_speed(std::uint16_t mm_s);
    [[nodiscard]] NozzleStatus status() const;

private:
    void note_misses(const eject::Bank::Report& report, Clock::time_point now);

    const Geometry geometry_;
    const std::string driver_;
    std::atomic<double> speed_m_s_;
    eject::Planner planner_;
    /// 0 while it is as expected.
    std::atomic<double> unexpected_row_rate_ = 0;
    const FiringsFile firings_;
    Clock::time_point next_save_;

    const AlarmSwitch lost_alarm_;
    const AlarmSwitch row_rate_alarm_;
    const AlarmSwitch speed_alarm_;
    LingeringAlarm missed_alarm_;
    eject::Bank::Report last_report_;

    eject::Bank bank_;
};

}  // namespace oresight
