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

constexpr std::chrono::seconds longest_inspection(10);

/// A stall matters once it takes a good part of some lane's time.
Clock::duration shortest_stall(const Config& config) {
    Milliseconds limit(1000);
    for (const LaneConfig& lane : config.lanes) limit = std::min(limit, lane.useful_life().value_or(limit));
    return std::max(limit / 4, Milliseconds(10));
}

/// Does `work` with all the lanes at once, and returns those whose folders did not hang meanwhile.
std::vector<LiveLane*> with_each(const std::vector<LiveLane*>& lanes, void (*work)(LiveLane&)) {
    std::deque<GuardThread> threads;
    for (LiveLane* lane : lanes) threads.emplace_back().post([work, lane] { work(*lane); });
    std::vector<LiveLane*> done;
    for (LiveLane* lane : lanes) {
        bool is_done = false;
        while (!is_done && !lane->folder_hangs(Clock::now())) {
            is_done = threads.front().wait_until_idle(Milliseconds(100));
        }
        if (is_done) done.push_back(lane);
        threads.pop_front();
    }
    return done;
}

}  // namespace

Daemon::Daemon(Config config) : config_(std::move(config)), stalls_(shortest_stall(config_), Clock::now()) {
    // Cheap mistakes show before the journal is touched or a device is opened.
    for (const LaneConfig& lane : config_.lanes) std::ignore = RecipeMenu(lane, recipes_);
    stall_ticker_ = every(stalls_.period(), [this] { stalls_.tick(Clock::now()); });
    recorder_.emplace(config_.state, config_.keep, alarms_);
    engine_.emplace(config_.backend, alarms_);
    log::info("back end {} on {}", engine_->backend_name(), engine_->device_name());
}

Daemon::Running Daemon::start(Config config) {
    Running daemon(new Daemon(std::move(config)));
    daemon->open_lanes();
    daemon->open_outlets();
    daemon->open_sources();
    daemon->obstacle_ = nullptr;
    log::info("ready, with results on {}", daemon->outlets_.front().second->address());
    return daemon;
}

void Daemon::Stopper::operator()(Daemon* daemon) const {
    if (daemon->stop()) delete daemon;
}

void Daemon::open_lanes() {
    const LaneContext context{
        config_, *engine_, *recorder_, alarms_, stalls_, right_of_way_, [this] { save_nudge_.give(); }};
    for (const LaneConfig& lane : config_.lanes) {
        lanes_.emplace_back(lane, RecipeMenu(lane, recipes_), context);
    }
    saver_ = std::jthread([this](const std::stop_token& stop) {
        for (bool goes_on = true; goes_on;) {
            goes_on = save_nudge_.wait_for(stop, std::chrono::seconds(1));
            for (LiveLane& lane : lanes_) lane.save();
        }
    });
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
        log::info("Modbus is on {}", add("modbus", modbus::open_port(*config_.modbus, lanes_.size(), *this)));
    }
    if (config_.mqtt) add("mqtt", mqtt::open_publisher(*config_.mqtt, *this));
}

void Daemon::open_sources() {
    // Each folder that hangs takes a while to give up on.
    std::deque<std::future<void>> opened;
    for (LiveLane& lane : lanes_) {
        opened.push_back(std::async(std::launch::async, &LiveLane::open_source, &lane));
    }
    for (LiveLane& lane : lanes_) {
        opened.front().get();
        opened.pop_front();
        const LaneStatus status = lane.status();
        log::info("lane {}: recipe {} ({}), frames from {}", status.name, status.recipe->name,
                  status.recipe->hash, status.source);
    }
    tick();
    ticker_ = every(Milliseconds(500), [this] { tick(); });
}

void Daemon::tick() {
    const auto now = Clock::now();
    recorder_->tick(now);
    for (LiveLane& lane : lanes_) {
        lane.tick(now);
        lane.set_stopped(!trouble_of(lane).empty());
    }
    std::vector<LaneState> states;
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        LaneStatus status = lane_status(lane);
        states.push_back({std::move(status.name), status.recipe->name, status.obstacle});
    }
    recorder_->history().note(states, now);
}

bool Daemon::stop() {
    obstacle_ = stopping;
    ticker_ = {};
    recorder_->stop_waiting_for_locks();
    std::vector<LiveLane*> lanes;
    lanes.reserve(lanes_.size());
    for (LiveLane& lane : lanes_) {
        lane.set_stopped(true);
        lanes.push_back(&lane);
    }
    lanes = with_each(lanes, [](LiveLane& lane) { lane.close(); });
    // Clients get the last results before their ports close.
    recorder_->finish();
    std::unique_lock lock(outlets_mutex_);
    auto outlets = std::exchange(outlets_, {});
    lock.unlock();
    outlets.clear();
    saver_ = {};
    for (LiveLane& lane : lanes_) lane.dispatcher().record_last_fates();
    recorder_->close();
    return with_each(lanes, [](LiveLane& lane) { lane.dispatcher().finish(); }).size() == lanes_.size();
}

std::optional<std::string> Daemon::stuck_lane(Clock::duration patience) const {
    const auto now = Clock::now();
    const auto lane =
        std::ranges::find_if(lanes_, [&](const LiveLane& one) { return one.stuck_for(now) > patience; });
    return lane == lanes_.end() ? std::nullopt : std::optional(lane->name());
}

void Daemon::reload() {
    const AlarmSwitch alarm(alarms_, "config_rejected");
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
    const AlarmSwitch restart_alarm(alarms_, "restart_needed");
    if (changed == config_) {
        restart_alarm.clear();
    } else {
        restart_alarm.raise(fmt::format(
            "{} has changes besides recipes, which take effect at the next restart", config_.file.string()));
    }
}

std::string_view Daemon::trouble_of(const LiveLane& lane) const {
    if (lane.stuck_for(Clock::now()) > longest_inspection) return stuck;
    for (const char* alarm : {folder_unavailable, camera_lost}) {
        if (alarms_.stands(alarm, lane.name())) return alarm;
    }
    return {};
}

LaneStatus Daemon::lane_status(std::size_t lane) const {
    LaneStatus status = lanes_.at(lane).status();
    status.has_alarm = std::ranges::any_of(alarms_.active(), [&](const Alarm& alarm) {
        return alarm.lane.empty() || alarm.lane == status.name;
    });
    if (const std::string_view trouble = trouble_of(lanes_[lane]); !trouble.empty()) {
        status.obstacle = trouble;
    }
    if (const char* obstacle = obstacle_) status.obstacle = obstacle;
    return status;
}

bool Daemon::set_speed(std::size_t lane, std::uint16_t mm_s) {
    LaneNozzles* nozzles = lanes_.at(lane).dispatcher().nozzles();
    return nozzles != nullptr ? nozzles->set_speed(mm_s) : mm_s == 0;
}

Status Daemon::status() const {
    Status status{.is_stopping = obstacle_ == stopping,
                  .uptime = std::chrono::floor<std::chrono::seconds>(Clock::now() - started_),
                  .backend = engine_->backend_name(),
                  .device = engine_->device_name(),
                  .seq = recorder_->feed().newest(),
                  .alarms = alarms_.active()};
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
