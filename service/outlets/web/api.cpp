#include "service/outlets/web/api.hpp"

#include <algorithm>
#include <limits>

#include "service/outlets/web/metrics.hpp"
#include "service/outlets/web/page.hpp"

namespace oresight::web {
namespace {

constexpr Seq no_end = std::numeric_limits<Seq>::max();
constexpr std::size_t most_searched = 20'000;

Reply as_reply(const Json& json, unsigned status = 200) {
    return {.status = status, .body = to_line(json) + '\n'};
}

[[noreturn]] void not_found(std::string message) {
    throw Refused{404, "not_found", std::move(message)};
}

std::size_t limit_of(const Request& request) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(request.number("limit").value_or(20), 1, 1000));
}

Json features_of(const Recipe& recipe) {
    Json json = Json::array();
    for (const FeatureInfo& feature : feature_table) {
        if ((feature.needs_pieces && !recipe.pieces) || (feature.is_by_class && !recipe.class_names) ||
            (feature.needs_classifier && !recipe.has_classifier())) {
            continue;
        }
        json.push_back({{"name", feature.name}, {"unit", feature.unit}, {"by_class", feature.is_by_class}});
    }
    return json;
}

Json limits_of(const Recipe& recipe) {
    Json json = Json::object();
    for (const Limit& limit : recipe.accept.all()) {
        const FeatureInfo& feature = info_of(limit.feature);
        for (const auto& [end, bound] : {std::pair("min", limit.least), std::pair("max", limit.most)}) {
            if (!bound) continue;
            Json& entry = json[fmt::format("{}_{}", end, feature.name)];
            (feature.is_by_class ? entry[recipe.class_names->begin()[limit.colour_class]] : entry) =
                feature.is_whole() ? Json(static_cast<std::int64_t>(*bound)) : Json(*bound);
        }
    }
    return json;
}

}  // namespace

Api::Api(DaemonView& daemon) : daemon_(daemon), journal_(daemon.state_folder()) {
    for (const LaneStatus& lane : daemon.status().lanes) trends_.try_emplace(lanes_.emplace_back(lane.name));
    listening_ =
        daemon.feed().listen([this](const Record& record) { trends_.at(record.lane).add(*record.result); });
}

std::optional<Reply> Api::answer_at_once(const Request& request) {
    if (request.path == "/api/status") return status();
    if (request.path == "/api/trend") return as_reply(trends_.at(lanes_[lane_of(request)]).history());
    if (request.path == "/healthz") return health();
    if (request.path == "/metrics") {
        return Reply{.type = "text/plain; version=0.0.4; charset=utf-8",
                     .body = to_metrics(daemon_.status())};
    }
    return page_file(request.path);
}

Reply Api::answer_slowly(const Request& request) {
    if (request.path == "/api/results") return results(request);
    if (request.path == "/api/results.csv") return download(request);
    if (request.path == "/api/evidence") return evidence(request);
    if (request.path == "/api/pictures") return pictures(request);
    not_found("nothing is at " + request.path);
}

std::size_t Api::lane_of(const Request& request) const {
    const std::string name = request.text("lane");
    if (name.empty()) throw Refused{400, "bad_request", "give a lane, as in ?lane=" + lanes_.front()};
    const auto lane = std::ranges::find(lanes_, name, as_published);
    if (lane == lanes_.end()) not_found("there is no lane " + name);
    return static_cast<std::size_t>(lane - lanes_.begin());
}

Selection Api::selection_of(const Request& request) const try {
    Selection selection{.frame_part = request.text("frame")};
    if (!request.text("lane").empty()) selection.lane = lanes_[lane_of(request)];
    selection.set_times(request.text("from"), request.text("to"));
    if (const std::string decision = request.text("decision"); !decision.empty()) {
        selection.decision = named<Decision>(decision);
        if (!selection.decision) throw Error("'decision' must be accept, reject, mixed, empty or fault");
    }
    return selection;
} catch (const Error& error) {
    throw Refused{400, "bad_request", error.what()};
}

Reply Api::status() const {
    const Status status = daemon_.status();
    Json json = to_json(status);
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        json["lanes"][lane].update(
            {{"features", features_of(*status.lanes[lane].recipe)},
             {"limits", limits_of(*status.lanes[lane].recipe)},
             {"last_seconds", trends_.at(lanes_[lane]).summary(std::chrono::seconds(4))},
             {"last_minute", trends_.at(lanes_[lane]).summary(std::chrono::minutes(1))}});
    }
    return as_reply(json);
}

Reply Api::health() const {
    const Status status = daemon_.status();
    Json json{{"healthy", true}, {"not_ready", Json::object()}, {"alarms", Json::array()}};
    for (const LaneStatus& lane : status.lanes) {
        if (!lane.obstacle.empty()) json["not_ready"][lane.name] = lane.obstacle;
    }
    bool is_healthy = json["not_ready"].empty();
    for (const Alarm& alarm : status.alarms) {
        json["alarms"].push_back(alarm.name);
        is_healthy = is_healthy && alarm.name != journal_unwritable && alarm.name != journal_slow;
    }
    json["healthy"] = is_healthy;
    return as_reply(json, is_healthy ? 200 : 503);
}

Reply Api::results(const Request& request) {
    const std::string& lane = lanes_[lane_of(request)];
    const Selection selection = selection_of(request);
    const std::size_t limit = limit_of(request);
    Seq cursor = request.number("before").value_or(no_end);
    Json found = Json::array();
    for (std::size_t searched = 0; found.size() < limit && searched < most_searched;) {
        const auto page = journal_.before(lane, cursor, searched == 0 ? limit : 1000);
        if (page.empty()) return as_reply({{"results", found}, {"before", nullptr}});
        for (const SharedRecord& record : page) {
            if (found.size() == limit) break;
            if (selection.matches(*record)) found.push_back(Json::parse(record->json));
            cursor = record->seq;
            ++searched;
        }
    }
    return as_reply({{"results", found}, {"before", cursor}});
}

Reply Api::download(const Request& request) {
    const Selection selection = selection_of(request);
    JournalScan scan(journal_, selection);
    const ResultCsv csv(true, journal_.shape_of(selection.lane));
    return {.type = "text/csv; charset=utf-8",
            .body = csv.header() + '\n',
            .file_name = "results.csv",
            .more = [scan, csv]() mutable -> std::optional<std::string> {
                const auto page = scan.next();
                if (!page) return std::nullopt;
                std::string rows;
                for (const SharedRecord& record : page->records) {
                    rows += csv.rows(record->json) + '\n';
                }
                return rows;
            }};
}

Reply Api::evidence(const Request& request) const {
    const auto archive = daemon_.archive(lane_of(request));
    if (!archive) not_found("this lane has no archive");
    const auto saved = archive->before(request.number("before").value_or(no_end), limit_of(request));
    Json found = Json::array();
    for (const Archive::Saved& pair : saved) {
        try {
            found.push_back(result_of(pair));
        } catch (const Error&) {
            continue;  // it has just made way for a newer one
        }
    }
    return as_reply(
        {{"results", found}, {"before", saved.size() < limit_of(request) ? Json() : Json(saved.back().seq)}});
}

Reply Api::pictures(const Request& request) {
    const std::size_t lane = lane_of(request);
    const auto seq = request.number("seq");
    if (!seq) {
        const std::vector<KeptPair> pairs = daemon_.preview(lane);
        if (pairs.empty()) not_found("no pair has come since the start");
        return {.body = pictures_.of(pairs)};
    }
    const auto archive = daemon_.archive(lane);
    const auto saved = archive && seq < no_end ? archive->before(*seq + 1, Pictures::most_strips)
                                               : std::vector<Archive::Saved>();
    if (saved.empty() || saved.front().seq != seq) {
        not_found(fmt::format("result {} is not in the archive", *seq));
    }
    return {.body = Pictures::of(saved)};
}

}  // namespace oresight::web
