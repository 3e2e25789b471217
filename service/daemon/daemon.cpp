#include "service/daemon/daemon.hpp"

#include <algorithm>

#include "service/core/log.hpp"
#include "service/daemon/status.hpp"

namespace oresight {

Daemon::Daemon(Config config) : config_(std::move(config)) {
    // Cheap mistakes show before the journal is touched or a device is opened.
    for (const LaneConfig& lane : config_.lanes) recipes_.get(lane.recipe);
    recorder_.emplace(config_.state, config_.keep_results, supervision_);
    engine_.emplace(config_.backend, supervision_.alarms);
    log::info("back end {} on {}", engine_->backend_name(), engine_->device_name());

    for (const LaneConfig& lane : config_.lanes) {
        lanes_.emplace_back(lane, recipes_.get(lane.recipe),
                            LaneContext{config_, *engine_, *recorder_, supervision_});
    }
    for (LiveLane& lane : lanes_) {
        lane.open_source();
        const SharedRecipe recipe = lane.pipeline().recipe();
        log::info("lane {}: recipe {} ({}), frames from {}", lane.name(), recipe->name, recipe->hash,
                  lane.source_description());
    }
    port_.emplace(config_.results,
                  ResultsPort::Sources{recorder_->feed(), config_.state, [this] { return status_json(); }},
                  supervision_.progress);
    log::info("ready, with results on {}", port_->address().text());
}

Daemon::~Daemon() {
    std::list<LiveLane> lanes;
    {
        const std::scoped_lock lock(lanes_mutex_);
        lanes.swap(lanes_);
    }
    {
        std::vector<std::jthread> closing;
        for (LiveLane& lane : lanes) closing.emplace_back([&lane] { lane.close_source(); });
    }
    lanes.clear();
    // Subscribers get the last results before their port closes.
    recorder_->finish();
}

void Daemon::reload() {
    const AlarmSwitch alarm(supervision_.alarms, "config_rejected");
    Config changed;
    try {
        changed = read_config(config_.file);
        alarm.clear();
    } catch (const std::exception& error) {
        alarm.raise(fmt::format("nothing was reloaded: {}", error.what()));
        return;
    }
    recipes_.forget_files();
    for (LiveLane& lane : lanes_) {
        const auto wanted = std::ranges::find(changed.lanes, lane.name(), &LaneConfig::name);
        if (wanted == changed.lanes.end()) continue;
        change_recipe(lane, wanted->recipe);
        wanted->recipe = std::ranges::find(config_.lanes, lane.name(), &LaneConfig::name)->recipe;
    }
    const AlarmSwitch restart_alarm(supervision_.alarms, "restart_needed");
    if (changed == config_) {
        restart_alarm.clear();
    } else {
        restart_alarm.raise(fmt::format(
            "{} has changes besides recipes, which take effect at the next restart", config_.file.string()));
    }
}

void Daemon::change_recipe(LiveLane& lane, const Path& file) {
    const AlarmSwitch alarm(supervision_.alarms, "recipe_rejected", lane.name());
    const SharedRecipe old = lane.pipeline().recipe();
    try {
        const SharedRecipe recipe = recipes_.get(file);
        lane.change_recipe(recipe);
        alarm.clear();
        log::info("lane {}: recipe {} ({}){}", lane.name(), recipe->name, recipe->hash,
                  recipe->hash == old->hash ? ", unchanged" : "");
    } catch (const std::exception& error) {
        alarm.raise(fmt::format("the recipe {} ({}) stays in use: {}", old->name, old->hash, error.what()));
    }
}

std::string Daemon::status_json() const {
    const std::scoped_lock lock(lanes_mutex_);
    return to_json(DaemonView{lanes_, *engine_, *recorder_, supervision_.alarms, started_});
}

std::string Daemon::summary() const {
    return to_summary(DaemonView{lanes_, *engine_, *recorder_, supervision_.alarms, started_});
}

}  // namespace oresight
