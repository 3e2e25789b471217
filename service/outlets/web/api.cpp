#include "service/outlets/web/api.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "service/base/priority.hpp"
#include "service/base/text.hpp"
#include "service/base/ticker.hpp"
#include "service/outlets/web/metrics.hpp"
#include "service/outlets/web/page.hpp"
#include "service/outlets/web/recipe_json.hpp"

namespace oresight::web {
namespace {

[[noreturn]] void not_found(std::string message) {
    throw Refused{404, "not_found", std::move(message)};
}

std::size_t limit_of(const Request& request) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(request.number("limit").value_or(20), 1, 1000));
}

}  // namespace

Api::Api(DaemonView& daemon) : daemon_(daemon), reports_(daemon), journal_(daemon.state_folder()) {
    for (const LaneStatus& lane : daemon.status().lanes) lanes_.emplace_back(lane.name, lanes_.size());
    listening_ = daemon.feed().listen([this](const Record& record) {
        Lane& lane = *std::ranges::find(lanes_, record.lane, &Lane::name);
        lane.trend.add(*record.result);
        if (const Verdict* verdict = record.result->verdict()) lane.pieces.add(*verdict);
    });
    firing_counter_ = every(std::chrono::seconds(1), [this] {
        for (Lane& lane : lanes_) {
            if (auto nozzles = daemon_.lane_status(lane.number).nozzles) {
                lane.trend.note_firings(std::move(nozzles->firings));
            }
        }
    });
    gallery_filler_ = std::jthread([this](const std::stop_token& stop) { fill_galleries(stop); });
}

void Api::fill_galleries(const std::stop_token& stop) {
    // Pictures get no more than a fiftieth of one core.
    constexpr int rest_for_work = 50;
    constexpr std::chrono::seconds shortest_rest(1);
    stand_back_for_verdicts(last_in_line);
    for (Clock::duration rest = shortest_rest; sleep_unless_stopped(stop, rest);) {
        const Clock::time_point start = Clock::now();
        for (Lane& lane : lanes_) {
            try {
                lane.gallery.add(daemon_.preview(lane.number));
            } catch (const std::exception&) {
                continue;  // memory is short, and the gallery can do without this pair
            }
        }
        rest = std::max<Clock::duration>(rest_for_work * (Clock::now() - start), shortest_rest);
    }
}

std::optional<Reply> Api::answer_at_once(const Request& request) {
    if (request.path == "/api/status") return status();
    if (request.path == "/api/trend") return trend(lane_of(request));
    if (request.path == "/api/pieces") {
        const Lane& lane = lane_of(request);
        return json_reply(lane.pieces.describe(daemon_.lane_status(lane.number)));
    }
    if (request.path == "/healthz") return health();
    if (request.path == "/metrics") {
        return Reply{.type = "text/plain; version=0.0.4; charset=utf-8",
                     .body = to_metrics(daemon_.status())};
    }
    return page_file(request.path);
}

Reply Api::answer_slowly(const Request& request) {
    const std::string& path = request.path;
    if (path == "/api/results") return search(request, shelf_of(journal_, lane_of(request).name));
    if (path == "/api/results.csv") {
        return download(request, "results", pages_of(journal_, selection_of(request)));
    }
    if (path == "/api/evidence") return search(request, shelf_of(archive_of(request), lane_of(request).name));
    if (path == "/api/evidence.csv") {
        return download(request, "evidence",
                        pages_of(archive_of(request), selection_of(request), daemon_.feed().newest()));
    }
    if (path == "/api/archive") return archived(request);
    if (path == "/api/pictures") return pictures(request);
    if (path == "/api/report") return reports_.report(request, any_lane_of(request));
    if (path == "/api/report.csv") return reports_.download(request, any_lane_of(request));
    if (path == "/api/gallery") return json_reply(lane_of(request).gallery.describe(limit_of(request)));
    not_found("nothing is at " + path);
}

const Api::Lane& Api::lane_of(const Request& request) const {
    const std::string name = request.text("lane");
    if (name.empty()) throw Refused{400, "bad_request", "give a lane, as in ?lane=" + lanes_.front().name};
    const auto lane =
        std::ranges::find(lanes_, name, [](const Lane& each) { return as_published(each.name); });
    if (lane == lanes_.end()) not_found("there is no lane " + name);
    return *lane;
}

std::string Api::any_lane_of(const Request& request) const {
    return request.text("lane").empty() ? "" : lane_of(request).name;
}

Selection Api::selection_of(const Request& request) const try {
    Selection selection{.lane = any_lane_of(request),
                        .frame_part = lower_case(trimmed(request.text("frame")))};
    selection.set_times(request.text("from"), request.text("to"));
    if (const std::string decision = request.text("decision"); !decision.empty()) {
        selection.decision = named<Decision>(decision);
        if (!selection.decision) throw Error("'decision' must be accept, reject, mixed, empty or fault");
    }
    return selection;
} catch (const Error& error) {
    throw Refused{400, "bad_request", error.what()};
}

std::shared_ptr<const Archive> Api::archive_of(const Request& request) const {
    auto archive = daemon_.archive(lane_of(request).number);
    if (!archive) not_found("this lane has no archive");
    return archive;
}

Reply Api::status() const {
    const Status status = daemon_.status();
    Json json = to_json(status);
    json["time"] = to_iso(wall_now());
    json["shifts"] = reports_.shifts();
    for (const Lane& lane : lanes_) {
        const LaneStatus& own = status.lanes[lane.number];
        Json& lane_json = json["lanes"][lane.number];
        lane_json.update({{"features", features_of(*own.recipe)},
                          {"limits", limits_of(*own.recipe)},
                          {"last_seconds", lane.trend.summary(std::chrono::seconds(4), own)},
                          {"last_minute", lane.trend.summary(std::chrono::minutes(1), own)}});
        if (own.nozzles) {
            lane_json["last_minute"]["firings"] = lane.trend.latest_firings(own.nozzles->firings);
        }
    }
    return json_reply(json);
}

Reply Api::trend(const Lane& lane) const {
    Json json = lane.trend.history(daemon_.lane_status(lane.number));
    json.update(lane.pieces.sums_and_grades());
    return json_reply(json);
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
    return json_reply(json, is_healthy ? 200 : 503);
}

Reply Api::search(const Request& request, const Shelf& shelf) const {
    return json_reply(find_results(
        shelf, {.selection = selection_of(request),
                .after = request.number("after").value_or(0),
                .before = request.number("before").value_or(Search::no_end),
                .order = request.is_set("oldest_first") ? Order::oldest_first : Order::newest_first,
                .limit = limit_of(request),
                .is_brief = request.is_set("brief")}));
}

Reply Api::download(const Request& request, const std::string& title, Pages next) {
    const std::string lane = any_lane_of(request);
    const auto labelled = [&](const std::string& key) {
        return request.text(key).empty() ? "" : key + ' ' + request.text(key);
    };
    const ResultCsv csv(true, journal_.shape_of(lane));
    Reply reply = csv_reply(
        {title, lane, request.text("decision"), labelled("frame"), labelled("from"), labelled("to")},
        csv.header() + '\n');
    reply.more = [next = std::move(next), csv]() -> std::optional<std::string> {
        const auto records = next();
        if (!records) return std::nullopt;
        std::string rows;
        for (const SharedRecord& record : *records) rows += csv.rows(record->json) + '\n';
        return rows;
    };
    return reply;
}

Reply Api::archived(const Request& request) const {
    const auto archive = archive_of(request);
    if (!request.parameters.contains("has")) return json_reply(groups_in(archive));
    std::vector<std::string> asked;
    boost::split(asked, request.text("has"), boost::is_any_of(","));
    Json held = Json::array();
    for (const std::string& text : asked) {
        if (const Seq seq = parse_number<Seq>(text).value_or(0); archive->has(seq)) held.push_back(seq);
    }
    return json_reply({{"has", held}});
}

Reply Api::pictures(const Request& request) {
    const std::size_t lane = lane_of(request).number;
    const auto seq = request.number("seq");
    if (!seq) {
        const std::vector<KeptPair> pairs = daemon_.preview(lane);
        if (pairs.empty()) not_found("no pair has come since the start");
        return {.body = pictures_.of(pairs)};
    }
    const auto archive = daemon_.archive(lane);
    const auto saved = archive && seq < Search::no_end ? archive->before(*seq + 1, Pictures::most_strips)
                                                       : std::vector<SavedPair>();
    if (saved.empty() || saved.front().seq != seq) {
        not_found(fmt::format("result {} is not in the archive", *seq));
    }
    return {.body = Pictures::of(saved)};
}

}  // namespace oresight::web
