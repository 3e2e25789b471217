#include "service/daemon/live_lane.hpp"

#include <algorithm>

#include "service/capture/frame_socket.hpp"
#include "service/core/log.hpp"
#include "service/core/ticker.hpp"

namespace oresight {
namespace {

LaneSettings lane_settings(const LaneConfig& config, std::size_t lanes, health::Monitor& monitor) {
    // Twice its share of the cores, since the lanes are seldom all busy at once.
    const int cores = usable_cores();
    const int workers = std::clamp(2 * cores / static_cast<int>(lanes), 2, std::max(cores, 2));
    return {config.name, config.pair_timeout, workers, config.archive.has_value(), &monitor};
}

health::Monitor::Place monitor_place(const LaneConfig& lane, const Config& config) {
    health::Monitor::Place place{lane.name, config.state / "baselines" / lane.name};
    place.sample_period *= std::ssize(config.lanes);  // so that many lanes cost no more than one
    return place;
}

std::shared_ptr<Archive> make_archive(const LaneConfig& config, const LaneContext& context) {
    if (!config.archive) return nullptr;
    return std::make_shared<Archive>(
        context.config.state / "archive" / config.name, *config.archive,
        AlarmSwitch(context.supervision.alarms, "evidence_dropped", config.name));
}

}  // namespace

LiveLane::LiveLane(const LaneConfig& config, SharedRecipe recipe, const LaneContext& context)
    : config_(config),
      context_(context),
      archive_(make_archive(config, context)),
      monitor_(config.health, monitor_place(config, context.config), recipe, context.supervision.alarms),
      monitor_ticker_(every(std::chrono::seconds(1), [this] { monitor_.tick(); })),
      lane_(lane_settings(config, context.config.lanes.size(), monitor_), std::move(recipe), context.engine,
            context.supervision,
            [this](Pair& pair, std::optional<Result> result) { deliver(pair, std::move(result)); }) {}

void LiveLane::change_recipe(const SharedRecipe& recipe) {
    lane_.change_recipe(recipe);
    monitor_.change_recipe(recipe);
}

void LiveLane::open_source() {
    const int cameras = lane_.recipe()->cameras;
    if (const auto* port = std::get_if<PortSettings>(&config_.source)) {
        // A short pair timeout must not cut off a frame on a slow link.
        const Milliseconds stall_timeout = std::max(config_.pair_timeout, Milliseconds(1000));
        source_ = std::make_unique<FrameSocket>(*port, FrameRules{cameras, stall_timeout, port->idle_timeout},
                                                lane_);
    } else {
        source_ =
            std::make_unique<FolderWatcher>(std::get<WatchSettings>(config_.source),
                                            FolderWatcher::Lane{name(), cameras, config_.pair_timeout, lane_,
                                                                context_.recorder.ledger(name())},
                                            context_.supervision);
    }
    source_description_ = source_->description();
}

void LiveLane::deliver(Pair& pair, std::optional<Result> result) {
    Recorder::Entry entry{.lane = name(), .place_in_queue = unpublished_.reserve(0)};
    if (result) {
        entry.last_byte = pair.last_arrival();
        if (config_.deadline) entry.due = pair.first_arrival() + *config_.deadline;
        if (pair.is_stale) entry.due = Clock::time_point::min();
        if (archive_ && archive_->wants(result->decision())) keep_evidence(pair);
        log_fault(*result);
    }
    entry.result = std::move(result);
    entry.receipts = std::move(pair.receipts);
    context_.recorder.submit(std::move(entry));
}

void LiveLane::keep_evidence(Pair& pair) {
    Archive::Item item{.recipe = pair.recipe};
    for (const Side side : both_sides) {
        if (pair.halves[side]) item.frames[side] = pair.halves[side]->finding->evidence;
        if (item.frames[side] && item.frames[side]->was_dropped()) {
            archive_->note_dropped("pairs come faster than they can be saved");
            return;
        }
    }
    if (!item.frames[Side::front] && !item.frames[Side::back]) return;
    pair.receipts.push_back(
        {.on_published = [archive = archive_, item = std::move(item)](const Record& record) mutable {
            item.record = record;
            archive->add(std::move(item));
        }});
}

void LiveLane::log_fault(const Result& result) {
    constexpr int lines_a_minute = 10;
    const Fault* fault = result.fault();
    if (fault == nullptr) return;
    if (Clock::now() - log_window_start_ > std::chrono::minutes(1)) {
        log_window_start_ = Clock::now();
        faults_in_log_window_ = 0;
    }
    if (faults_in_log_window_ == lines_a_minute) return;
    log::warning("lane {}: frame {}: {}: {}{}", name(), result.frame, name_of(fault->code), fault->message,
                 ++faults_in_log_window_ == lines_a_minute
                     ? " (further faults this minute are only in the journal)"
                     : "");
}

}  // namespace oresight
