#include "service/daemon/daemon.hpp"

#include <algorithm>

#include "service/base/log.hpp"
#include "service/base/ticker.hpp"
#include "service/outlets/modbus/modbus_port.hpp"
#include "service/outlets/mqtt/publisher.hpp"
#include "service/outlets/results/results_port.hpp"
#include "service/outlets/web/web_port.hpp"

namespace oresight {
namespace {

constexpr const char* stopping = "stopping";

}  // namespace

Daemon::Daemon(Config config) : config_(std::move(config)) {
    // Cheap mistakes show before the journal is touched or a device is opened.
    for (const LaneConfig& lane : config_.lanes) std::ignore = RecipeMenu(lane, recipes_);
    recorder_.emplace(config_.state, config_.keep_results, supervision_);
    engine_.emplace(config_.backend, supervision_.alarms);
    log::info("back end {} on {}", engine_->backend_name(), engine_->device_name());
    for (const LaneConfig& lane : config_.lanes) {
        lanes_.emplace_back(lane, RecipeMenu(lane, recipes_),
                            LaneContext{config_, *engine_, *recorder_, supervision_});
    }
    try {
        open_outlets();
        open_sources();
    } catch (...) {
        stop();
        throw;
    }
    ticker_ = every(std::chrono::seconds(1), [this] {
        for (LiveLane& lane : lanes_) lane.tick();
    });
    obstacle_ = nullptr;
    log::info("ready, with results on {}", outlets_.front().second->address());
}

void Daemon::open_outlets() {
    const auto add = [this](const char* key, std::unique_ptr<Outlet> outlet) {
        const std::scoped_lock lock(outlets_mutex_);
        return outlets_.emplace_back(key, std::move(outlet)).second->address();
    };
    add("results", open_results_port(config_.results, *this));
    if (config_.http) {
        log::info("the page is at http://{}/", add("http", web::open_port(*config_.http, *this)));
    }
    if (config_.modbus) {
        std::vector<modbus::Rules> rules(lanes_.size());
        std::ranges::transform(config_.lanes, rules.begin(), &LaneConfig::plc);
        log::info("Modbus is on {}", add("modbus", modbus::open_port(*config_.modbus, rules, *this)));
    }
    if (config_.mqtt) add("mqtt", mqtt::open_publisher(*config_.mqtt, *this));
}

void Daemon::open_sources() {
    for (LiveLane& lane : lanes_) {
        lane.open_source();
        const LaneStatus status = lane.status();
        log::info("lane {}: recipe {} ({}), frames from {}", status.name, status.recipe->name,
                  status.recipe->hash, status.source);
    }
}

void Daemon::stop() {
    obstacle_ = stopping;
    ticker_ = {};
    {
        std::deque<std::jthread> closing;
        for (LiveLane& lane : lanes_) closing.emplace_back([&lane] { lane.close(); });
    }
    // Clients get the last results before their ports close.
    recorder_->finish();
    std::unique_lock lock(outlets_mutex_);
    const auto outlets = std::exchange(outlets_, {});
    lock.unlock();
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
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
        const LaneConfig& running = config_.lanes[index];
        const auto wanted = std::ranges::find(changed.lanes, running.name, &LaneConfig::name);
        if (wanted == changed.lanes.end()) continue;
        LaneConfig with_new_recipes = running;
        with_new_recipes.recipe = std::exchange(wanted->recipe, running.recipe);
        with_new_recipes.plc_recipes = std::exchange(wanted->plc_recipes, running.plc_recipes);
        lanes_[index].reload(with_new_recipes, recipes_);
    }
    const AlarmSwitch restart_alarm(supervision_.alarms, "restart_needed");
    if (changed == config_) {
        restart_alarm.clear();
    } else {
        restart_alarm.raise(fmt::format(
            "{} has changes besides recipes, which take effect at the next restart", config_.file.string()));
    }
}

LaneStatus Daemon::lane_status(std::size_t lane) const {
    LaneStatus status = lanes_.at(lane).status();
    for (const Alarm& alarm : supervision_.alarms.active()) {
        if (!alarm.lane.empty() && alarm.lane != status.name) continue;
        status.has_alarm = true;
        if (alarm.name == folder_unavailable) status.obstacle = folder_unavailable;
    }
    if (supervision_.progress.stuck()) status.obstacle = "stuck";
    if (const char* obstacle = obstacle_) status.obstacle = obstacle;
    return status;
}

Status Daemon::status() const {
    Status status{.is_stopping = obstacle_ == stopping,
                  .uptime = std::chrono::floor<std::chrono::seconds>(Clock::now() - started_),
                  .backend = engine_->backend_name(),
                  .device = engine_->device_name(),
                  .seq = recorder_->feed().newest(),
                  .alarms = supervision_.alarms.active()};
    std::error_code error;
    if (const auto space = std::filesystem::space(config_.state, error); !error) {
        status.free_bytes = space.available;
    }
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) status.lanes.push_back(lane_status(lane));
    const std::scoped_lock lock(outlets_mutex_);
    for (const auto& [key, outlet] : outlets_) {
        status.outlets.emplace_back(key, outlet->address());
        outlet->amend(status);
    }
    return status;
}

}  // namespace oresight
