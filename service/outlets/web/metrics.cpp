#include "service/outlets/web/metrics.hpp"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <limits>

namespace oresight::web {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::initializer_list<std::pair<const char*, std::string_view>>;

class Families {
public:
    template <typename Number>
    void count(const std::string& name, const char* help, Labels labels, Number value) {
        add(name + "_total", MetricType::Counter, help, labels).counter.value = static_cast<double>(value);
    }
    template <typename Number>
    void gauge(const std::string& name, const char* help, Labels labels, Number value) {
        add(name, MetricType::Gauge, help, labels).gauge.value = static_cast<double>(value);
    }

    ClientMetric& add(const std::string& short_name, MetricType type, const char* help, Labels labels) {
        const std::string name = "oresight_" + short_name;
        auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
        if (family == families_.end()) family = families_.insert(family, {name, help, type, {}});
        ClientMetric& metric = family->metric.emplace_back();
        for (const auto& [label, value] : labels) {
            metric.label.push_back({label, as_published(std::string(value))});
        }
        return metric;
    }

    [[nodiscard]] std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

private:
    std::vector<prometheus::MetricFamily> families_;
};

ClientMetric::Histogram latency_of(const Tally& tally) {
    ClientMetric::Histogram histogram{.sample_sum = Seconds(tally.total_latency).count()};
    for (std::size_t index = 0; index < tally.latencies.size(); ++index) {
        histogram.sample_count += tally.latencies.at(index);
        histogram.bucket.push_back(
            {histogram.sample_count, index < Tally::latency_bounds_us.size()
                                         ? static_cast<double>(Tally::latency_bounds_us.at(index)) / 1e6
                                         : std::numeric_limits<double>::infinity()});
    }
    return histogram;
}

void add_cameras(const LaneStatus& lane, Families& out) {
    for (const Side side : both_sides) {
        for (const Reading reading : all<Reading>) {
            const auto& [now, usual] = lane.cameras[side][reading];
            const Labels labels{
                {"lane", lane.name}, {"camera", name_of(side)}, {"reading", name_of(reading)}};
            if (now) out.gauge("camera_reading", "The median of a camera's recent samples", labels, *now);
            if (!usual) continue;
            out.gauge("camera_baseline_low", "The low end of a reading's baseline", labels, usual->low);
            out.gauge("camera_baseline_high", "The high end of a reading's baseline", labels, usual->high);
        }
    }
}

void add_links(const LaneStatus& lane, Families& out) {
    constexpr Each<LinkEvent, const char*> meanings{
        "Frames that came, whole or not",           "Frames that lacked packets",
        "Gaps in the camera's count of its frames", "Packets from each torn frame's first gap on",
        "Packets that the camera sent again",       "Frames or packets that found no free buffer"};
    for (const Side side : both_sides) {
        if (!lane.links[side]) continue;
        const Labels labels{{"lane", lane.name}, {"camera", name_of(side)}};
        out.gauge("camera_connected", "1 while the camera is ours and running", labels,
                  lane.links[side]->is_connected);
        for (const LinkEvent event : all<LinkEvent>) {
            out.count(fmt::format("camera_{}", name_of(event)), meanings[event], labels,
                      lane.links[side]->counts[event]);
        }
    }
}

void add_nozzles(const std::string& lane, const NozzleStatus& nozzles, Families& out) {
    const Labels labels{{"lane", lane}};
    out.gauge("nozzles_connected", "1 while the valves' driver answers", labels, nozzles.is_connected);
    out.gauge("speed_meters_per_second", "By which the shots are timed", labels, nozzles.speed_m_s);
    out.count("nozzles_resends", "Messages that a valve board had to be sent again", labels, nozzles.resends);
    for (const ShotFate fate : all<ShotFate>) {
        out.count("piece_fates", "What the nozzles did with pieces",
                  {{"lane", lane}, {"fate", name_of(fate)}}, nozzles.pieces[fate]);
    }
    for (std::size_t nozzle = 0; nozzle < nozzles.firings.size(); ++nozzle) {
        out.count("nozzle_firings", "How often a valve was opened, across restarts",
                  {{"lane", lane}, {"nozzle", std::to_string(nozzle)}}, nozzles.firings[nozzle]);
    }
}

void add_lane(const LaneStatus& lane, Families& out) {
    const Labels labels{{"lane", lane.name}};
    out.gauge("lane_ready", "1 while the lane's verdicts can be relied on", labels, lane.obstacle.empty());
    out.gauge("lane_info", "The recipe in use",
              {{"lane", lane.name}, {"recipe", lane.recipe->name}, {"recipe_hash", lane.recipe->hash}}, 1);
    for (const Decision decision : all<Decision>) {
        out.count("results", "Published results", {{"lane", lane.name}, {"decision", name_of(decision)}},
                  lane.tally.decisions[decision]);
    }
    if (lane.has_pieces()) {
        for (const Decision decision : {Decision::accept, Decision::reject}) {
            out.count("pieces", "Pieces in published results",
                      {{"lane", lane.name}, {"decision", name_of(decision)}}, lane.tally.pieces[decision]);
        }
        out.count("cut_pieces", "Pieces that were seen only in part", labels, lane.tally.cut_pieces);
    }
    for (const FaultCode code : all<FaultCode>) {
        out.count("faults", "Pairs that could not be inspected",
                  {{"lane", lane.name}, {"cause", name_of(code)}}, lane.tally.faults[code]);
    }
    for (const LaneFigure& figure : lane_figures()) {
        const auto value = figure.of(lane);
        if (!value) continue;
        figure.is_counter ? out.count(figure.name, figure.meaning, labels, *value)
                          : out.gauge(figure.name, figure.meaning, labels, *value);
    }
    out.add("latency_seconds", MetricType::Histogram, "From a pair's last byte to its verdict", labels)
        .histogram = latency_of(lane.tally);
    add_cameras(lane, out);
    add_links(lane, out);
    if (lane.nozzles) add_nozzles(lane.name, *lane.nozzles, out);
}

}  // namespace

std::string to_metrics(const Status& status) {
    Families out;
    out.gauge("info", "What inspects now",
              {{"version", ORESIGHT_VERSION}, {"backend", status.backend}, {"device", status.device}}, 1);
    out.gauge("uptime_seconds", "Since the daemon's start", {}, status.uptime.count());
    out.gauge("seq", "The newest result's seq", {}, status.seq);
    if (status.free_bytes) {
        out.gauge("state_free_bytes", "Free space for the journal and the archive", {}, *status.free_bytes);
    }
    if (status.broker) {
        out.gauge("mqtt_connected", "1 while the broker takes messages", {}, status.broker->is_connected);
        out.gauge("mqtt_seq", "The broker has confirmed all results up to this seq", {}, status.broker->seq);
    }
    for (const Alarm& alarm : status.alarms) {
        out.gauge("alarm", "1 for each alarm that stands", {{"name", alarm.name}, {"lane", alarm.lane}}, 1);
    }
    for (const LaneStatus& lane : status.lanes) add_lane(lane, out);
    return out.text();
}

}  // namespace oresight::web
