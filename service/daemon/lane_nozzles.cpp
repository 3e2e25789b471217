#include "service/daemon/lane_nozzles.hpp"

#include "service/pieces/stream.hpp"

namespace oresight {

eject::Exposure exposure_of(const Pair& pair, const Result& result) {
    constexpr Milliseconds most_doubt(10);
    eject::Exposure exposure{.size = pair.any_half().finding->size,
                             .stamp = pair.stamp(),
                             .is_of_stream = pair.treatment().recipe->is_stream(),
                             .is_stale = pair.is_stale()};
    if (pair.stream != 0 && !pair.is_stale()) exposure.strip = strip_number(result.frame);
    // A frame that waited for the daemon may have come at any time meanwhile. Only a row clock can place it.
    const bool is_placed =
        exposure.strip || exposure.stamp.is_stated || exposure.stamp.time - pair.exposure() <= most_doubt;
    exposure.is_late = result.publication && (result.publication->late || !is_placed);
    return exposure;
}

LaneNozzles::LaneNozzles(const LaneConfig& lane, const Path& state, Alarms& alarms)
    : geometry_(lane.geometry.value()),
      driver_(eject::describe(lane.nozzles.value().driver)),
      speed_m_s_(geometry_.speed_m_s),
      planner_(geometry_, *lane.nozzles),
      firings_(state / "firings" / lane.name, {alarms, "firings_unsaved", lane.name}),
      lost_alarm_(alarms, nozzles_lost, lane.name),
      row_rate_alarm_(alarms, "row_rate_wrong", lane.name),
      speed_alarm_(alarms, "speed_refused", lane.name),
      missed_alarm_({alarms, "shots_missed", lane.name}, std::chrono::seconds(10)),
      bank_(geometry_, *lane.nozzles, eject::make_driver(lane.nozzles->driver, lane.nozzles->count)) {}

eject::Plan LaneNozzles::plan(const Pair& pair, Result& result) {
    eject::Plan plan = planner_.plan(result, exposure_of(pair, result), speed_m_s_);
    unexpected_row_rate_ = planner_.unexpected_row_rate().value_or(0);
    return plan;
}

bool LaneNozzles::set_speed(std::uint16_t mm_s) {
    const double speed_m_s = mm_s == 0 ? geometry_.speed_m_s : mm_s / 1000.0;
    if (speed_m_s > Geometry::highest_speed_m_s) {
        speed_alarm_.raise(
            fmt::format("the PLC writes {} mm/s, and the most is {} m/s, so the last speed stays", mm_s,
                        Geometry::highest_speed_m_s));
        return false;
    }
    speed_alarm_.clear();
    bank_.set_speed(speed_m_s_ = speed_m_s);
    return true;
}

void LaneNozzles::tick(Clock::time_point now) {
    const eject::Bank::Report report = bank_.report();
    lost_alarm_.set(report.is_connected || report.failure.empty()
                        ? ""
                        : fmt::format("nothing is ejected, since {} is lost: {}", driver_, report.failure));
    const double row_rate = unexpected_row_rate_;
    row_rate_alarm_.set(row_rate == 0
                            ? ""
                            : fmt::format("{:.0f} rows come a second, where the geometry gives {:.0f}; check "
                                          "'speed_m_s' and 'mm_per_row', or the shots miss",
                                          row_rate, 1000 * speed_m_s_ / geometry_.mm_per_row));
    note_misses(report, now);
}

void LaneNozzles::note_misses(const eject::Bank::Report& report, Clock::time_point now) {
    constexpr Milliseconds slow_answer(5);
    const eject::Bank::Report before = std::exchange(last_report_, report);
    const auto note = [&](ShotFate fate, const std::string& advice) {
        if (report.pieces[fate] > before.pieces[fate]) missed_alarm_.raise(advice, now);
    };
    note(
        ShotFate::unreachable,
        "pieces pass beside the nozzles, and go unsorted; check 'columns', or mask that part of the picture");
    note(ShotFate::overworked,
         "valves have reached their 'duty', so pieces go unsorted; lower the feed rate or 'cover'");
    note(ShotFate::late,
         "shots come too late, so pieces go unsorted; " +
             (report.round_trip > slow_answer
                  ? fmt::format("{} takes up to {:.0f} ms to answer", driver_, in_ms(report.round_trip))
                  : "check the load, the strips' height and 'distance_mm'"));
    if (report.losses > before.losses) {
        missed_alarm_.raise(fmt::format("the link to {} broke, so the shots that waited were dropped: {}",
                                        driver_, report.failure),
                            now);
    }
    missed_alarm_.end_if_old(now);
}

void LaneNozzles::save_now_and_then(Clock::time_point now) {
    if (now < next_save_) return;
    next_save_ = now + std::chrono::minutes(1);
    save();
}

void LaneNozzles::save() {
    firings_.save(bank_.report().firings);
}

NozzleStatus LaneNozzles::status() const {
    const eject::Bank::Report report = bank_.report();
    return {.is_connected = report.is_connected,
            .speed_m_s = speed_m_s_,
            .pieces = report.pieces,
            .firings = firings_.total_with(report.firings),
            .resends = report.resends,
            .round_trip = std::chrono::ceil<Microseconds>(report.round_trip)};
}

}  // namespace oresight
