#include "service/outlets/status.hpp"

#include "service/base/text.hpp"

namespace oresight {
namespace {

using Count = std::optional<std::uint64_t>;
using Lane = const LaneStatus&;

constexpr std::array figures{
    LaneFigure{"late", "Results that missed their deadline",
               [](Lane lane) { return Count(lane.tally.late); }},
    LaneFigure{"suspect", "Results made while an alarm stopped the lane",
               [](Lane lane) { return Count(lane.tally.suspect); }},
    LaneFigure{"late_partners", "Frames that came after their pair had timed out",
               [](Lane lane) { return Count(lane.late_partners); }},
    LaneFigure{"skipped_triggers", "Trigger ids that neither camera delivered",
               [](Lane lane) { return Count(lane.skipped_triggers); }},
    LaneFigure{"archive_saved", "Pairs saved as evidence", [](Lane lane) { return lane.archive_saved; }},
    LaneFigure{"archive_dropped", "Pairs that could not be saved as evidence",
               [](Lane lane) { return lane.archive_dropped; }},
    LaneFigure{"plc_missed", "Results that no PLC acknowledged in time",
               [](Lane lane) { return lane.plc_missed; }},
    LaneFigure{"plc_late", "Results that were in time, but late when the PLC first read them",
               [](Lane lane) { return lane.plc_late; }},
    LaneFigure{"backlog", "Frames that are waiting for inspection",
               [](Lane lane) { return Count(lane.backlog); }, false},
};

template <typename Enum>
void add_counts(Json& object, const Each<Enum, std::uint64_t>& counts) {
    for (const Enum key : all<Enum>) object[std::string(name_of(key))] = counts[key];
}

Json camera_json(const Each<Reading, health::Monitor::Dial>& dials) {
    Json camera = Json::object();
    for (const Reading reading : all<Reading>) {
        const auto& [now, usual] = dials[reading];
        const std::string name(name_of(reading));
        if (now) camera[name]["now"] = *now;
        if (usual) camera[name].update({{"low", usual->low}, {"high", usual->high}});
    }
    return camera;
}

Json nozzles_json(const NozzleStatus& nozzles) {
    Json json{{"connected", nozzles.is_connected},
              {"speed_m_s", nozzles.speed_m_s},
              {"resends", nozzles.resends},
              {"round_trip_us", nozzles.round_trip.count()}};
    add_counts(json["pieces"], nozzles.pieces);
    json["firings"] = nozzles.firings;
    return json;
}

Json lane_json(Lane lane) {
    Json json{
        {"name", lane.name},           {"ready", lane.obstacle.empty()},   {"source", lane.source},
        {"recipe", lane.recipe->name}, {"recipe_hash", lane.recipe->hash}, {"pairs", lane.tally.pairs()}};
    if (!lane.obstacle.empty()) json["not_ready"] = lane.obstacle;
    add_counts(json, lane.tally.decisions);
    add_counts(json["faults"], lane.tally.faults);
    if (lane.has_pieces()) {
        json["pieces"] = {{"accept", lane.tally.pieces[Decision::accept]},
                          {"reject", lane.tally.pieces[Decision::reject]},
                          {"cut", lane.tally.cut_pieces}};
    }
    for (const LaneFigure& figure : figures) {
        // archive_saved becomes archive: {saved}.
        const std::string name = figure.name;
        constexpr std::string_view nested = "archive_";
        if (const Count count = figure.of(lane)) {
            (name.starts_with(nested) ? json["archive"][name.substr(nested.size())] : json[name]) = *count;
        }
    }
    if (lane.nozzles) json["nozzles"] = nozzles_json(*lane.nozzles);
    for (const Side side : sides_of(lane.recipe->cameras)) {
        json["cameras"][std::string(name_of(side))] = camera_json(lane.cameras[side]);
        if (!lane.links[side]) continue;
        Json& link = json["links"][std::string(name_of(side))];
        link["connected"] = lane.links[side]->is_connected;
        add_counts(link, lane.links[side]->counts);
    }
    return json;
}

Json alarm_json(const Alarm& alarm) {
    Json json{{"name", alarm.name}, {"message", alarm.message}, {"since", to_iso(alarm.since)}};
    if (!alarm.lane.empty()) json["lane"] = alarm.lane;
    return json;
}

}  // namespace

std::span<const LaneFigure> lane_figures() {
    return figures;
}

Json to_json(const Status& status) {
    Json json{{"state", status.is_stopping ? "stopping" : "running"},
              {"version", ORESIGHT_VERSION},
              {"uptime_s", status.uptime.count()},
              {"backend", status.backend},
              {"device", status.device},
              {"seq", status.seq},
              {"alarms", Json::array()},
              {"lanes", Json::array()}};
    for (const Alarm& alarm : status.alarms) json["alarms"].push_back(alarm_json(alarm));
    for (Lane lane : status.lanes) json["lanes"].push_back(lane_json(lane));
    if (status.free_bytes) json["free_bytes"] = *status.free_bytes;
    for (const auto& [key, address] : status.outlets) json["addresses"][key] = address;
    if (status.broker) {
        json["mqtt"] = {{"connected", status.broker->is_connected}, {"seq", status.broker->seq}};
    }
    return json;
}

std::string to_summary(const Status& status) {
    std::uint64_t pairs = 0;
    std::uint64_t faults = 0;
    for (Lane lane : status.lanes) {
        pairs += lane.tally.pairs();
        faults += lane.tally.decisions[Decision::fault];
    }
    std::string summary = fmt::format("lanes {}, pairs {}, faults {}, on {}", status.lanes.size(), pairs,
                                      faults, status.backend);
    for (const Alarm& alarm : status.alarms) {
        summary += fmt::format("; ALARM {}{}{}: {}", alarm.name, alarm.lane.empty() ? "" : " on ", alarm.lane,
                               alarm.message);
    }
    // systemd drops a longer message whole, with the watchdog's sign of life, and a text that is not UTF-8.
    constexpr std::size_t most_bytes = 1000;
    return as_published(printable(summary).substr(0, most_bytes));
}

}  // namespace oresight
