#include "service/daemon/live_lane.hpp"

#include <algorithm>

#include "service/base/log.hpp"
#include "service/sources/camera/camera_source.hpp"
#include "service/sources/folder/folder_watcher.hpp"
#include "service/sources/socket/frame_socket.hpp"

namespace oresight {
namespace {

health::Monitor::Place monitor_place(const LaneConfig& lane, const Config& config) {
    health::Monitor::Place place{lane.name};
    place.sample_period *= std::ssize(config.lanes);  // so that many lanes cost no more than one
    return place;
}

}  // namespace

LiveLane::LiveLane(const LaneConfig& config, RecipeMenu menu, const LaneContext& context)
    : config_(config),
      context_(context),
      recipe_alarm_(context.alarms, "recipe_rejected", config.name),
      selection_alarm_(context.alarms, "selection_refused", config.name),
      folder_alarm_(context.alarms, folder_unavailable, config.name),
      selection_(std::move(menu), context.config.state / "selected" / config.name, context.alarms,
                 config.name),
      monitor_(config.health, monitor_place(config, context.config), selection_.get().recipe(),
               context.alarms, Clock::now()),
      baselines_(context.config.state / "baselines" / config.name, config.name, monitor_),
      monitored_(selection_.get().recipe()),
      dispatcher_(config, context.config, context.recorder, context.alarms, progress_.reading),
      lane_(lane_settings(), monitored_, context.engine, context.alarms,
            [this](Pair& pair, std::optional<Result> result) {
                if (result && result->suspect.empty() && selection_.get().is_lost) {
                    result->suspect = selection_lost;
                }
                hold_nozzles_unless_ready();
                dispatcher_.dispatch(pair, std::move(result));
            }) {
    baselines_.load(monitored_);
    preload(*selection_.get().menu);
}

LaneSettings LiveLane::lane_settings() {
    // Twice its share of the cores, since the lanes are seldom all busy at once.
    const int cores = usable_cores();
    const int share = 2 * cores / static_cast<int>(context_.config.lanes.size());
    return {.name = name(),
            .pair_timeout = config_.wait_for_partner(),
            .time_limit = config_.useful_life(),
            .workers = std::clamp(share, 2, std::max(cores, 2)),
            .keeps_evidence = config_.archive.has_value(),
            .keeps_previews = context_.config.http.has_value(),
            .monitor = &monitor_,
            .progress = &progress_,
            .right_of_way = &context_.right_of_way,
            .wait_for_sink = [this] { dispatcher_.wait_for_room(); }};
}

FileNames LiveLane::file_names() const {
    return selection_.get().menu->recipes().front()->files;
}

void LiveLane::preload(const RecipeMenu& menu) const {
    for (const SharedRecipe& recipe : menu.recipes()) context_.engine.preload(recipe->model);
}

void LiveLane::change_to(const Choice& choice, NewFrameSize new_size) {
    const SharedRecipe& recipe = choice.recipe();
    lane_.change_recipe(recipe, new_size);
    log::info("lane {}: recipe {} ({}){}{}", name(), recipe->name, recipe->hash,
              choice.number > 0 ? ", as the PLC selected" : "",
              recipe->hash == selection_.get().recipe()->hash ? ", unchanged" : "");
    selection_.set(choice);
}

void LiveLane::note_rejection(const AlarmSwitch& alarm, std::string_view cause) const {
    const SharedRecipe old = selection_.get().recipe();
    alarm.raise(fmt::format("the recipe {} ({}) stays in use: {}", old->name, old->hash, cause));
}

void LiveLane::reload(const LaneConfig& changed, RecipeShelf& shelf) try {
    const auto menu = std::make_shared<RecipeMenu>(changed, shelf);
    if (std::holds_alternative<WatchSettings>(config_.source) &&
        menu->recipes().front()->files != file_names()) {
        throw Error("a change of 'files' needs a restart");
    }
    if (std::holds_alternative<RigSettings>(config_.source) &&
        menu->recipes().front()->is_stream() != selection_.get().recipe()->is_stream()) {
        throw Error("with 'cameras', a change of 'stream' needs a restart");
    }
    preload(*menu);
    const bool may_be_lost = selection_.has_file() && menu->recipes().size() > 1;
    const std::scoped_lock saving(saving_mutex_);
    {
        const std::scoped_lock changing(changing_mutex_);
        const Choice old = selection_.get();
        change_to({menu, menu->number_in(old.menu->note_for(old.number)), old.is_lost && may_be_lost},
                  NewFrameSize::announced);
    }
    baselines_.load(monitored_ = selection_.get().recipe());
    recipe_alarm_.clear();
} catch (const std::exception& error) {
    note_rejection(recipe_alarm_, error.what());
}

bool LiveLane::select_recipe(std::size_t number) try {
    const std::scoped_lock changing(changing_mutex_);
    if (const Choice old = selection_.get();
        old.is_lost || old.menu->listed_number_of(old.number) != number) {
        if (number >= old.menu->recipes().size()) {
            throw Error("it is not listed under the lane's 'plc.recipes'");
        }
        change_to({old.menu, number}, NewFrameSize::mistaken);
        context_.save_soon();
    }
    selection_alarm_.clear();
    return true;
} catch (const std::exception& error) {
    note_rejection(selection_alarm_, fmt::format("the PLC asks for number {}, but {}", number, error.what()));
    return false;
}

void LiveLane::save() {
    const std::scoped_lock saving(saving_mutex_);
    selection_.save();
    if (const SharedRecipe recipe = selection_.get().recipe(); recipe != monitored_) {
        baselines_.load(monitored_ = recipe);
    }
    baselines_.save_now_and_then(Clock::now());
    if (LaneNozzles* nozzles = dispatcher_.nozzles()) nozzles->save_now_and_then(Clock::now());
}

void LiveLane::hold_nozzles_unless_ready() {
    LaneNozzles* nozzles = dispatcher_.nozzles();
    if (nozzles == nullptr) return;
    const std::scoped_lock lock(holding_mutex_);
    nozzles->bank().hold(is_stopped_ || selection_.get().is_lost || !monitor_.suspicion().empty());
}

void LiveLane::set_stopped(bool is_stopped) {
    is_stopped_ = is_stopped;
    hold_nozzles_unless_ready();
}

bool LiveLane::folder_hangs(Clock::time_point now) const {
    return progress_.reading.longest(now) > FolderWatcher::patience;
}

void LiveLane::tick(Clock::time_point now) {
    monitor_.tick(now);
    source_report_.set(source_->report());
    if (LaneNozzles* nozzles = dispatcher_.nozzles()) nozzles->tick(now);
    dispatcher_.record_fates(now);
    const bool has_hung = std::exchange(folder_hung_, folder_hangs(now));
    if (folder_hung_) {
        folder_alarm_.raise(
            fmt::format("{} does not answer; check the share and its server", source_description_.get()));
    } else if (has_hung) {
        folder_alarm_.clear();
    }
}

LaneStatus LiveLane::status() const {
    const Choice choice = selection_.get();
    const health::Monitor::Report health = monitor_.report();
    const Lane::Losses losses = lane_.losses();
    const Source::Report source = source_report_.get();
    LaneStatus status{.name = name(),
                      .source = source_description_.get(),
                      .recipe = choice.recipe(),
                      .recipe_number = choice.is_lost ? 0 : choice.menu->listed_number_of(choice.number),
                      .geometry = config_.geometry,
                      .frame_size = lane_.frame_size(),
                      .obstacle = choice.is_lost ? selection_lost : health.suspect,
                      .tally = context_.recorder.feed().tally(name()),
                      .late_partners = losses.late_partners + source.late_partners,
                      .skipped_triggers = losses.skipped_triggers,
                      .backlog = lane_.backlog(),
                      .cameras = health.cameras,
                      .links = source.links};
    if (const LaneNozzles* nozzles = dispatcher_.nozzles()) {
        status.nozzles = nozzles->status();
        if (!status.nozzles->is_connected) status.obstacle = nozzles_lost;
    }
    if (const auto archive = dispatcher_.archive()) {
        status.archive_saved = archive->counts().saved;
        status.archive_dropped = archive->counts().dropped;
    }
    return status;
}

void LiveLane::close() {
    source_.reset();
    lane_.finish();
}

void LiveLane::open_source() {
    if (LaneNozzles* nozzles = dispatcher_.nozzles()) nozzles->bank().await_first_contact();
    source_ = std::visit([this](const auto& settings) { return source_for(settings); }, config_.source);
    source_description_.set(source_->description());
}

std::unique_ptr<Source> LiveLane::source_for(const PortSettings& port) {
    // A short pair timeout must not cut off a frame on a slow link.
    const Milliseconds stall_timeout = std::max(config_.pair_timeout, Milliseconds(1000));
    return std::make_unique<FrameSocket>(
        port,
        FrameRules{selection_.get().recipe()->cameras, stall_timeout, port.idle_timeout, &context_.stalls,
                   &context_.right_of_way},
        lane_);
}

std::unique_ptr<Source> LiveLane::source_for(const RigSettings& rig) {
    const bool is_line_scan = selection_.get().menu->recipes().front()->is_stream();
    return std::make_unique<CameraSource>(
        CameraSource::Settings{
            {rig, is_line_scan, config_.wait_for_partner()}, false, &context_.right_of_way},
        name(), lane_, context_.alarms);
}

std::unique_ptr<Source> LiveLane::source_for(const WatchSettings& watch) {
    return std::make_unique<FolderWatcher>(
        watch,
        FolderWatcher::Lane{name(), selection_.get().recipe()->cameras, file_names(),
                            config_.wait_for_partner(), config_.time_limit(), lane_,
                            dispatcher_.judged_files(), progress_.reading},
        context_.alarms);
}

}  // namespace oresight
