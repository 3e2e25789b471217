#include "service/outlets/web/report_api.hpp"

namespace oresight::web {
namespace {

Json span_json(const shifts::Span& span) {
    return {{"name", span.name}, {"from", to_iso(span.from)}, {"to", to_iso(span.to)}};
}

}  // namespace

Json ReportApi::shifts() const {
    const WallTime now = wall_now();
    Json names = Json::array();
    for (const shifts::Plan::Shift& shift : calendar_.plan().shifts) names.push_back(shift.name);
    return {{"names", names},
            {"current", span_json(calendar_.shift_at(now))},
            {"last", span_json(calendar_.span_of({}, now))}};
}

shifts::Report ReportApi::read(const Request& request, const std::string& lane) const {
    const WallTime now = wall_now();
    shifts::Span span;
    try {
        span = calendar_.span_of(
            {request.text("shift"), request.text("day"), request.text("from"), request.text("to")}, now);
    } catch (const Error& error) {
        throw Refused{400, "bad_request", error.what()};
    }
    return read_report(state_, calendar_, span, lane, now);
}

Reply ReportApi::report(const Request& request, const std::string& lane) const {
    const shifts::Report report = read(request, lane);
    Json json = span_json(report.span);
    json.update({{"period", period_of(report, calendar_)},
                 {"rows", rows_of(report, calendar_)},
                 {"tables", Json::array()}});
    for (const auto& [title, heads, text_columns, rows] : tables_of(report, calendar_)) {
        json["tables"].push_back(
            {{"title", title}, {"heads", heads}, {"text_columns", text_columns}, {"rows", rows}});
    }
    return json_reply(json);
}

Reply ReportApi::download(const Request& request, const std::string& lane) const {
    const shifts::Report report = read(request, lane);
    const bool lists_alarms = request.is_set("alarms");
    return csv_reply({lists_alarms ? "alarms" : "report", lane, report.span.name},
                     (lists_alarms ? shifts::alarms_csv : shifts::totals_csv)(report, calendar_));
}

}  // namespace oresight::web
