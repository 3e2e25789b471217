#include "service/daemon/live_lane.hpp"

#include <algorithm>

#include "service/base/log.hpp"
#include "service/sources/socket/frame_socket.hpp"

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
      selection_alarm_(context.supervision.alarms, "selection_refused", config.name),
      memory_alarm_(context.supervision.alarms, "selection_unsaved", config.name),
      choice_(remembered_choice(std::move(menu))),
      archive_(make_archive(config, context)),
      preview_(std::make_shared<Guarded<std::optional<KeptPair>>>()),
      monitor_(config.health, monitor_place(config, context.config), choice_.get()->recipe(),
               context.supervision.alarms),
      lane_(lane_settings(config, context.config, monitor_), choice_.get()->recipe(), context.engine,
            context.supervision,
            [this](Pair& pair, std::optional<Result> result) { deliver(pair, std::move(result)); }) {
    preload(choice_.get()->menu);
}

std::shared_ptr<const LiveLane::Choice> LiveLane::remembered_choice(RecipeMenu menu) const {
    const std::size_t number = menu.remembered(selection_file());
    return std::make_shared<Choice>(Choice{std::move(menu), number});
}

void LiveLane::preload(const RecipeMenu& menu) const {
    for (const SharedRecipe& recipe : menu.recipes()) context_.engine.preload(recipe->model);
}

void LiveLane::change_to(const std::shared_ptr<const Choice>& choice, NewFrameSize new_size) {
    const SharedRecipe& recipe = choice->recipe();
    lane_.change_recipe(recipe, new_size);
    monitor_.change_recipe(recipe);
    log::info("lane {}: recipe {} ({}){}{}", name(), recipe->name, recipe->hash,
              choice->number > 0 ? ", as the PLC selected" : "",
              recipe->hash == choice_.get()->recipe()->hash ? ", unchanged" : "");
    choice_.set(choice);
    // Other lanes' PLCs may be waiting behind this one, so the disk is left to the next tick.
    remember_choice(Durability::cached);
}

void LiveLane::remember_choice(Durability durability) try {
    has_unsynced_choice_ = true;
    const auto choice = choice_.get();
    choice->menu.remember(choice->number, selection_file(), durability);
    has_unsynced_choice_ = durability != Durability::synced;
    memory_alarm_.clear();
} catch (const std::exception& error) {
    memory_alarm_.raise(
        fmt::format("a restart would forget which recipe the PLC selected: {}", error.what()));
}

void LiveLane::tick() {
    monitor_.tick();
    if (!has_unsynced_choice_) return;
    const std::scoped_lock lock(changing_mutex_);
    remember_choice(Durability::synced);
}

void LiveLane::note_rejection(const AlarmSwitch& alarm, std::string_view cause) const {
    const SharedRecipe old = choice_.get()->recipe();
    alarm.raise(fmt::format("the recipe {} ({}) stays in use: {}", old->name, old->hash, cause));
}

void LiveLane::reload(const LaneConfig& changed, RecipeShelf& shelf) try {
    // Loading may take seconds, for which a PLC must not wait.
    RecipeMenu menu(changed, shelf);
    preload(menu);
    const std::scoped_lock lock(changing_mutex_);
    change_to(remembered_choice(std::move(menu)), NewFrameSize::announced);
    recipe_alarm_.clear();
} catch (const std::exception& error) {
    note_rejection(recipe_alarm_, error.what());
}

bool LiveLane::select_recipe(std::size_t number) try {
    if (const auto now = choice_.get(); now->menu.listed_number_of(now->number) != number) {
        const std::scoped_lock lock(changing_mutex_);
        RecipeMenu menu = choice_.get()->menu;
        if (number >= menu.recipes().size()) throw Error("it is not listed under the lane's 'plc.recipes'");
        change_to(std::make_shared<Choice>(Choice{std::move(menu), number}), NewFrameSize::mistaken);
    }
    selection_alarm_.clear();
    return true;
} catch (const std::exception& error) {
    note_rejection(selection_alarm_, fmt::format("the PLC asks for number {}, but {}", number, error.what()));
    return false;
}

LaneStatus LiveLane::status() const {
    const auto choice = choice_.get();
    const health::Monitor::Report health = monitor_.report();
    const Lane::Losses losses = lane_.losses();
    LaneStatus status{.name = name(),
                      .source = source_description_.get(),
                      .recipe = choice->recipe(),
                      .recipe_number = choice->menu.listed_number_of(choice->number),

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
    source_ = std::visit([this](const auto& settings) { return source_for(settings); }, config_.source);
    source_description_.set(source_->description());
}

std::unique_ptr<Source> LiveLane::source_for(const PortSettings& port) {
    // A short pair timeout must not cut off a frame on a slow link.
    const Milliseconds stall_timeout = std::max(config_.pair_timeout, Milliseconds(1000));
    return std::make_unique<FrameSocket>(
        port, FrameRules{choice_.get()->recipe()->cameras, stall_timeout, port.idle_timeout}, lane_);
}

std::unique_ptr<Source> LiveLane::source_for(const WatchSettings& watch) {
    return std::make_unique<FolderWatcher>(
        watch,
        FolderWatcher::Lane{name(), choice_.get()->recipe()->cameras, config_.pair_timeout, lane_,
                            context_.recorder.ledger(name())},
        context_.supervision);
}

void LiveLane::deliver(Pair& pair, std::optional<Result> result) {
    Recorder::Entry entry{.lane = name(), .place_in_queue = unpublished_.reserve(0)};
    if (result) {
        entry.first_arrival = pair.earliest;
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
