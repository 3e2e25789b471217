#include "service/daemon/status.hpp"

#include <numeric>

#include "service/core/json.hpp"
#include "service/core/text.hpp"

namespace oresight {
namespace {

std::uint64_t pairs_in(const Tally& tally) {
    return std::accumulate(tally.decisions.begin(), tally.decisions.end(), std::uint64_t{0});
}

template <typename Enum>
void add_counts(Json& object, const Each<Enum, std::uint64_t>& counts) {
    for (std::size_t index = 0; index < counts.size(); ++index) {
        object[std::string(names_of<Enum>.at(index))] = counts.at(index);
    }
}

Json lane_json(const LiveLane& lane, const Tally& tally) {
    const SharedRecipe recipe = lane.pipeline().recipe();
    const Lane::Losses losses = lane.pipeline().losses();
    Json json{{"name", lane.name()},
              {"source", lane.source_description()},
              {"recipe", recipe->name},
              {"recipe_hash", recipe->hash},
              {"pairs", pairs_in(tally)}};
    add_counts(json, tally.decisions);
    json["late"] = tally.late;
    json["suspect"] = tally.suspect;
    add_counts(json["faults"], tally.faults);
    json["late_partners"] = losses.late_partners;
    json["skipped_triggers"] = losses.skipped_triggers;
    json["backlog"] = lane.pipeline().backlog();
    if (const Archive* archive = lane.archive()) {
        json["archive"] = {{"saved", archive->counts().saved}, {"dropped", archive->counts().dropped}};
    }
    const health::Monitor::Report health = lane.monitor().report();
    json["ready"] = health.suspect.empty();
    for (const Side side : sides_of(recipe->cameras)) {
        Json& camera = json["cameras"][std::string(name_of(side))] = Json::object();
        for (const Reading reading : all<Reading>) {
            const auto& [now, usual] = health.cameras[side][reading];
            const std::string name(name_of(reading));
            if (now) camera[name]["now"] = *now;
            if (usual) camera[name].update({{"low", usual->low}, {"high", usual->high}});
        }
    }
    return json;
}

Json alarm_json(const Alarm& alarm) {
    Json json{{"name", alarm.name}, {"message", alarm.message}, {"since", to_iso(alarm.since)}};
    if (!alarm.lane.empty()) json["lane"] = alarm.lane;
    return json;
}

}  // namespace

std::string to_json(const DaemonView& daemon) {
    Json json{{"state", daemon.lanes.empty() ? "stopping" : "running"},
              {"version", ORESIGHT_VERSION},
              {"uptime_s", std::chrono::floor<std::chrono::seconds>(Clock::now() - daemon.started).count()},
              {"backend", daemon.engine.backend_name()},
              {"device", daemon.engine.device_name()},
              {"seq", daemon.recorder.feed().newest()},
              {"alarms", Json::array()},
              {"lanes", Json::array()}};
    for (const Alarm& alarm : daemon.alarms.active()) json["alarms"].push_back(alarm_json(alarm));
    for (const LiveLane& lane : daemon.lanes) {
        json["lanes"].push_back(lane_json(lane, daemon.recorder.tally(lane.name())));
    }
    return to_line(json);
}

std::string to_summary(const DaemonView& daemon) {
    std::uint64_t pairs = 0;
    std::uint64_t faults = 0;
    for (const LiveLane& lane : daemon.lanes) {
        const Tally tally = daemon.recorder.tally(lane.name());
        pairs += pairs_in(tally);
        faults += tally.decisions[Decision::fault];
    }
    std::string summary = fmt::format("lanes {}, pairs {}, faults {}, on {}", daemon.lanes.size(), pairs,
                                      faults, daemon.engine.backend_name());
    for (const Alarm& alarm : daemon.alarms.active()) {
        summary += fmt::format("; ALARM {}{}{}: {}", alarm.name, alarm.lane.empty() ? "" : " on ", alarm.lane,
                               alarm.message);
    }
    return printable(summary);
}

}  // namespace oresight
