#include "service/daemon/live_lane.hpp"

#include <algorithm>

#include "service/capture/frame_socket.hpp"
#include "service/core/log.hpp"

namespace oresight {
namespace {

LaneSettings lane_settings(const LaneConfig& lane, const Config& config, health::Monitor& monitor) {
    // Twice its share of the cores, since the lanes are seldom all busy at once.
    const int cores = usable_cores();
    const int workers = std::clamp(2 * cores / static_cast<int>(config.lanes.size()), 2, std::max(cores, 2));
    return {lane.name, lane.pair_timeout, workers, lane.archive.has_value(), config.http.has_value(),
            &monitor};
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

/// Nothing where a frame had to be dropped.
std::optional<KeptPair> frames_of(const Pair& pair, std::shared_ptr<Evidence> Finding::*kind) {
    KeptPair kept{.recipe = pair.recipe};
    for (const Side side : both_sides) {
        if (pair.halves[side]) kept.frames[side] = pair.halves[side]->finding.value().*kind;
        if (kept.frames[side] && kept.frames[side]->was_dropped()) return std::nullopt;
    }
    return kept;
}

void once_published(Pair& pair, KeptPair kept, std::function<void(KeptPair)> take) {
    if (!kept.frames[Side::front] && !kept.frames[Side::back]) return;
    pair.receipts.push_back(
        {.on_published = [kept = std::move(kept), take = std::move(take)](const Record& record) mutable {
            kept.record = record;
            take(std::move(kept));
        }});
}

}  // namespace

LiveLane::LiveLane(const LaneConfig& config, RecipeMenu menu, const LaneContext& context)
    : config_(config),
      context_(context),
      recipe_alarm_(context.supervision.alarms, "recipe_rejected", config.name),
      choice_(choice_from(std::move(menu))),
      archive_(make_archive(config, context)),
      preview_(std::make_shared<Guarded<std::optional<KeptPair>>>()),
      monitor_(config.health, monitor_place(config, context.config), choice_.get()->recipe(),
               context.supervision.alarms),
      lane_(lane_settings(config, context.config, monitor_), choice_.get()->recipe(), context.engine,
            context.supervision,
            [this](Pair& pair, std::optional<Result> result) { deliver(pair, std::move(result)); }) {}

std::shared_ptr<const LiveLane::Choice> LiveLane::choice_from(RecipeMenu menu) const {
    for (const SharedRecipe& recipe : menu.recipes()) context_.engine.preload(recipe->model);
    const std::size_t number = menu.remembered(selection_file());
    return std::make_shared<Choice>(Choice{std::move(menu), number});
}

void LiveLane::change_to(const std::shared_ptr<const Choice>& choice) {
    const SharedRecipe& recipe = choice->recipe();
    lane_.change_recipe(recipe);
    monitor_.change_recipe(recipe);
    log::info("lane {}: recipe {} ({}){}{}", name(), recipe->name, recipe->hash,
              choice->number > 0 ? ", as the PLC selected" : "",
              recipe->hash == choice_.get()->recipe()->hash ? ", unchanged" : "");
    choice_.set(choice);
    recipe_alarm_.clear();
}

void LiveLane::note_rejection(const std::exception& error) const {
    const SharedRecipe old = choice_.get()->recipe();
    recipe_alarm_.raise(
        fmt::format("the recipe {} ({}) stays in use: {}", old->name, old->hash, error.what()));
}

void LiveLane::reload(const LaneConfig& changed, RecipeShelf& shelf) try {
    // Loading may take seconds, for which a PLC must not wait.
    RecipeMenu menu = choice_from({changed, shelf})->menu;
    const std::scoped_lock lock(changing_mutex_);
    change_to(choice_from(std::move(menu)));
} catch (const std::exception& error) {
    note_rejection(error);
}

void LiveLane::select_recipe(std::size_t number) {
    const std::scoped_lock lock(changing_mutex_);
    const auto now = choice_.get();
    if (now->menu.listed_number_of(now->number) == number) return;
    try {
        change_to(std::make_shared<Choice>(Choice{now->menu, number}));
    } catch (const std::exception& error) {
        note_rejection(error);
        throw;
    }
    try {
        now->menu.remember(number, selection_file());
    } catch (const std::exception& error) {
        recipe_alarm_.raise(
            fmt::format("the PLC's recipe is in use, but a restart would forget it: {}", error.what()));
    }
}

LaneStatus LiveLane::status() const {
    const auto choice = choice_.get();
    const health::Monitor::Report health = monitor_.report();
    const Lane::Losses losses = lane_.losses();
    LaneStatus status{.name = name(),
                      .source = source_description_.get(),
                      .recipe = choice->recipe(),
                      .recipe_number = choice->menu.listed_number_of(choice->number),
                      .listed_recipes = choice->menu.recipes().size() - 1,
                      .obstacle = health.suspect,
                      .tally = context_.recorder.tally(name()),
                      .late_partners = losses.late_partners,
                      .skipped_triggers = losses.skipped_triggers,
                      .backlog = lane_.backlog(),
                      .cameras = health.cameras};
    if (archive_) {
        status.archive_saved = archive_->counts().saved;
        status.archive_dropped = archive_->counts().dropped;
    }
    return status;
}

void LiveLane::close() {
    source_.reset();
    lane_.finish();
}

void LiveLane::open_source() {
    const int cameras = choice_.get()->recipe()->cameras;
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
    source_description_.set(source_->description());
}

void LiveLane::deliver(Pair& pair, std::optional<Result> result) {
    Recorder::Entry entry{.lane = name(), .place_in_queue = unpublished_.reserve(0)};
    if (result) {
        entry.first_arrival = pair.first_arrival();
        entry.last_byte = pair.last_arrival();
        if (config_.deadline) entry.due = entry.first_arrival + *config_.deadline;
        if (pair.is_stale) entry.due = Clock::time_point::min();
        if (archive_ && archive_->wants(result->decision())) keep_evidence(pair);
        if (pair.is_preview) keep_preview(pair);
        log_fault(*result);
    }
    entry.result = std::move(result);
    entry.receipts = std::move(pair.receipts);
    context_.recorder.submit(std::move(entry));
}

void LiveLane::keep_evidence(Pair& pair) {
    auto kept = frames_of(pair, &Finding::evidence);
    if (!kept) return archive_->note_dropped("pairs come faster than they can be saved");
    once_published(pair, std::move(*kept),
                   [archive = archive_](KeptPair item) { archive->add(std::move(item)); });
}

void LiveLane::keep_preview(Pair& pair) {
    if (auto kept = frames_of(pair, &Finding::preview)) {
        once_published(pair, std::move(*kept),
                       [preview = preview_](KeptPair item) { preview->set(std::move(item)); });
    }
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
