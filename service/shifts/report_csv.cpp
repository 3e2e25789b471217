#include <set>

#include "service/domain/result_csv.hpp"
#include "service/shifts/shift_report.hpp"

namespace oresight::shifts {
namespace {

constexpr const char* local_time = "%FT%T%Ez";

/// The columns that only some reports have.
using Names = Each<Sum, std::set<std::string>>;

Json row_of(const Report::Line& line, const Names& names, const Calendar& calendar) {
    const Totals& totals = line.totals;
    Json row{{"from", calendar.format(local_time, line.shift.from)},
             {"to", calendar.format(local_time, line.shift.to)},
             {"shift", line.shift.name},
             {"lane", line.lane},
             {"recipe", line.recipe},
             {"pieces_accepted", totals.of(Sum::accepted)},
             {"pieces_rejected", totals.of(Sum::rejected)}};
    const auto tonnes = [&](std::string_view decision) {
        return totals.by_name(Sum::milligrams).empty()
                   ? Json()
                   : Json(static_cast<double>(totals.of(Sum::milligrams, decision)) / 1e9);
    };
    row["tonnes_accepted"] = tonnes("accept");
    row["tonnes_rejected"] = tonnes("reject");
    for (const std::string_view decision : names_of<Decision>) {
        row[fmt::format("results_{}", decision)] = totals.of(Sum::results, decision);
    }
    row["results_suspect"] = totals.of(Sum::suspect);
    row["shots_missed"] = missed_shots(totals);
    for (const std::string_view fate : names_of<ShotFate>) {
        row[fmt::format("shots_{}", fate)] = totals.of(Sum::shots, fate);
    }
    for (const std::string_view fate : names_of<PlcFate>) {
        row[fmt::format("plc_{}", fate)] = totals.of(Sum::plc, fate);
    }
    const auto seconds = [](std::int64_t ms) {
        return std::chrono::round<std::chrono::seconds>(Milliseconds(ms)).count();
    };
    row["ready_s"] = seconds(totals.of(Sum::ready_ms));
    row["not_ready_s"] = seconds(totals.of(Sum::not_ready_ms));
    for (const std::string& cause : names[Sum::not_ready_ms]) {
        row["not_ready_s_" + cause] = seconds(totals.of(Sum::not_ready_ms, cause));
    }
    for (const std::string& kind : names[Sum::accepted]) {
        row["accepted_" + kind] = totals.of(Sum::accepted, kind);
        row["rejected_" + kind] = totals.of(Sum::rejected, kind);
    }
    return row;
}

Names names_in(const Report& report) {
    Names names;
    for (const Report::Line& line : report.lines) {
        for (const auto& [cause, ms] : line.totals.by_name(Sum::not_ready_ms)) {
            names[Sum::not_ready_ms].insert(cause);
        }
        for (const Sum sum : {Sum::accepted, Sum::rejected}) {
            for (const auto& [kind, pieces] : line.totals.by_name(sum)) names[Sum::accepted].insert(kind);
        }
    }
    names[Sum::accepted].erase("");
    return names;
}

/// `example` gives the heads.
std::string csv_of(const Json& example, const Json& rows) {
    std::string text;
    for (const auto& field : example.items()) text += csv_cell(field.key()) + ',';
    text.back() = '\n';
    for (const Json& row : rows) {
        for (const Json& value : row) text += csv_cell(value) + ',';
        text.back() = '\n';
    }
    return text;
}

Json row_of(const AlarmEpisode& episode, const Calendar& calendar) {
    return {{"from", calendar.format(local_time, episode.alarm.since)},
            {"to", calendar.format(local_time, episode.until)},
            {"is_over", episode.is_over},
            {"lane", episode.alarm.lane},
            {"alarm", episode.alarm.name},
            {"times", episode.times},
            {"message", episode.alarm.message}};
}

}  // namespace

Json rows_of(const Report& report, const Calendar& calendar) {
    const Names names = names_in(report);
    Json rows = Json::array();
    for (const Report::Line& line : report.lines) rows.push_back(row_of(line, names, calendar));
    return rows;
}

std::string totals_csv(const Report& report, const Calendar& calendar) {
    return csv_of(row_of(Report::Line(), names_in(report), calendar), rows_of(report, calendar));
}

std::string alarms_csv(const Report& report, const Calendar& calendar) {
    Json rows = Json::array();
    for (const AlarmEpisode& episode : report.alarms) rows.push_back(row_of(episode, calendar));
    return csv_of(row_of(AlarmEpisode(), calendar), rows);
}

}  // namespace oresight::shifts
