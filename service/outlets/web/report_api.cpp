#include "service/outlets/web/report_api.hpp"

namespace oresight::web {
namespace {

Json span_json(const shifts::Span& span) {
    return {{"name", span.name}, {"from", to_iso(span.from)}, {"to", to_iso(span.to)}};
}

}  // namespace

ReportApi::ReportApi(const DaemonView& daemon)
    : plant_{daemon.state_folder(), shifts::Calendar(daemon.shift_plan())} {
    for (const LaneStatus& lane : daemon.status().lanes) plant_.lanes.push_back(lane.name);
}

Json ReportApi::shifts() const {
    const WallTime now = wall_now();
    Json names = Json::array();
    for (const shifts::Plan::Shift& shift : plant_.calendar.plan().shifts) names.push_back(shift.name);
    return {{"names", names},
            {"current", span_json(plant_.calendar.shift_at(now))},
            {"last", span_json(plant_.calendar.span_of({}, now))}};
}

shifts::Report ReportApi::read(const Request& request, const std::string& lane) const {
    const WallTime now = wall_now();
    shifts::Span span;
    try {
        span = plant_.calendar.span_of(
            {request.text("shift"), request.text("day"), request.text("from"), request.text("to")}, now);
    } catch (const Error& error) {
        throw Refused{400, "bad_request", error.what()};
    }
    return read_report(plant_, span, lane, now);
}

Reply ReportApi::report(const Request& request, const std::string& lane) const {
    const shifts::Report report = read(request, lane);
    Json json = span_json(report.span);
    json.update({{"period", period_of(report, plant_.calendar)},
                 {"rows", rows_of(report, plant_.calendar)},
                 {"tables", Json::array()}});
    for (const auto& [title, heads, text_columns, rows] : tables_of(report, plant_.calendar)) {
        json["tables"].push_back(
            {{"title", title}, {"heads", heads}, {"text_columns", text_columns}, {"rows", rows}});
    }
    return json_reply(json);
}

Reply ReportApi::download(const Request& request, const std::string& lane) const {
    const shifts::Report report = read(request, lane);
    const bool lists_alarms = request.is_set("alarms");
    return csv_reply({lists_alarms ? "alarms" : "report", lane, report.span.name},
                     (lists_alarms ? shifts::alarms_csv : shifts::totals_csv)(report, plant_.calendar));
}

}  // namespace oresight::web
