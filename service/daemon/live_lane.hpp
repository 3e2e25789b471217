#pragma once

#include "service/base/stall_watch.hpp"
#include "service/daemon/dispatcher.hpp"
#include "service/daemon/recipe_selection.hpp"
#include "service/health/baseline_files.hpp"
#include "service/outlets/status.hpp"
#include "service/pipeline/lane.hpp"

namespace oresight {

/// What the lanes of a daemon share.
struct LaneContext {
    const Config& config;
    Engine& engine;
    Recorder& recorder;
    Alarms& alarms;
    const StallWatch& stalls;
    RightOfWay& right_of_way;
    /// Has another thread call each lane's `save`.
    std::function<void()> save_soon;
};

/// Wires a lane to its source, its recipes, its monitor and its dispatcher. One thread at a time opens and
/// closes it, and any may call the rest.
class LiveLane {
public:
    LiveLane(const LaneConfig& config, RecipeMenu menu, const LaneContext& context);

    /// Frames come in from now on. Throws `Error` where they cannot.
    void open_source();
    /// Finishes the pairs in hand.
    void close();

    /// With a bad recipe it keeps those that it has, with an alarm.
    void reload(const LaneConfig& changed, RecipeShelf& shelf);
    /// False, with an alarm, where that one is not listed or does not fit. `save` does the part that needs
    /// the disk.
    bool select_recipe(std::size_t number);

    /// One thread calls it about twice a second. It touches no disk.
    void tick(Clock::time_point now);
    /// Where the daemon sees a reason of its own why the lane is not ready. Its valves are then closed.
    void set_stopped(bool is_stopped);
    /// Brings the lane's files in the state folder up to date.
    void save();

    [[nodiscard]] const std::string& name() const { return config_.name; }
    [[nodiscard]] LaneStatus status() const;
    [[nodiscard]] Dispatcher& dispatcher() { return dispatcher_; }
    [[nodiscard]] const Dispatcher& dispatcher() const { return dispatcher_; }
    [[nodiscard]] Clock::duration stuck_for(Clock::time_point now) const {
        return progress_.inspecting.longest(now);
    }
    [[nodiscard]] bool folder_hangs(Clock::time_point now) const;

private:
    using Choice = RecipeSelection::Choice;

    [[nodiscard]] LaneSettings lane_settings();
    /// Those of the lane's own recipe, whichever the PLC selects.
    [[nodiscard]] FileNames file_names() const;
    void preload(const RecipeMenu& menu) const;
    void change_to(const Choice& choice, NewFrameSize new_size);
    void hold_nozzles_unless_ready();
    void note_rejection(const AlarmSwitch& alarm, std::string_view cause) const;

    std::unique_ptr<Source> source_for(const PortSettings& port);
    std::unique_ptr<Source> source_for(const RigSettings& rig);
    std::unique_ptr<Source> source_for(const WatchSettings& watch);

    const LaneConfig config_;
    const LaneContext context_;
    const AlarmSwitch recipe_alarm_;
    const AlarmSwitch selection_alarm_;
    const AlarmSwitch folder_alarm_;
    bool folder_hung_ = false;
    LaneProgress progress_;

    /// The PLC waits for this one, so it is never held across I/O.
    std::mutex changing_mutex_;
    RecipeSelection selection_;
    health::Monitor monitor_;
    std::mutex saving_mutex_;
    health::BaselineFiles baselines_;
    SharedRecipe monitored_;

    std::mutex holding_mutex_;
    std::atomic<bool> is_stopped_ = false;
    Dispatcher dispatcher_;
    Lane lane_;
    std::unique_ptr<Source> source_;
    /// Copies for other threads, which outlast the source.
    Guarded<std::string> source_description_;
    Guarded<Source::Report> source_report_;
};

}  // namespace oresight
