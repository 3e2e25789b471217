#pragma once

#include "service/base/guarded.hpp"
#include "service/daemon/recipe_menu.hpp"
#include "service/outlets/status.hpp"
#include "service/pipeline/lane.hpp"
#include "service/store/recorder.hpp"

namespace oresight {

/// What the lanes of a daemon share.
struct LaneContext {
    const Config& config;
    Engine& engine;
    Recorder& recorder;
    Supervision& supervision;
};

/// A lane with its source, its recipes, its monitor and its archive, wired to the recorder. One thread opens
/// and closes it, and any may call the rest.
class LiveLane {
public:
    LiveLane(const LaneConfig& config, RecipeMenu menu, const LaneContext& context);

    /// Frames come in from now on. Throws `Error` where they cannot.
    void open_source();
    /// Finishes the pairs in hand.
    void close();

    /// With a bad recipe it keeps those that it has, with an alarm.
    void reload(const LaneConfig& changed, RecipeShelf& shelf);
    /// False, with an alarm, where that one is not listed or does not fit.
    bool select_recipe(std::size_t number);

    /// About once a second.
    void tick();

    [[nodiscard]] const std::string& name() const { return config_.name; }
    [[nodiscard]] LaneStatus status() const;
    [[nodiscard]] std::shared_ptr<const Archive> archive() const { return archive_; }
    [[nodiscard]] std::optional<KeptPair> preview() const { return preview_->get(); }

private:
    struct Choice {
        RecipeMenu menu;
        std::size_t number = 0;

        [[nodiscard]] const SharedRecipe& recipe() const { return menu[number]; }
    };

    [[nodiscard]] Path selection_file() const { return context_.config.state / "selected" / name(); }
    [[nodiscard]] std::shared_ptr<const Choice> remembered_choice(RecipeMenu menu) const;
    void preload(const RecipeMenu& menu) const;
    void change_to(const std::shared_ptr<const Choice>& choice, NewFrameSize new_size);
    void remember_choice(Durability durability);
    void note_rejection(const AlarmSwitch& alarm, std::string_view cause) const;

    std::unique_ptr<Source> source_for(const PortSettings& port);
    std::unique_ptr<Source> source_for(const WatchSettings& watch);

    void deliver(Pair& pair, std::optional<Result> result);
    void keep_evidence(Pair& pair);
    void keep_preview(Pair& pair);
    void log_fault(const Result& result);

    const LaneConfig config_;
    const LaneContext context_;
    const AlarmSwitch recipe_alarm_;
    const AlarmSwitch selection_alarm_;
    const AlarmSwitch memory_alarm_;
    std::mutex changing_mutex_;
    std::atomic<bool> has_unsynced_choice_ = true;
    Guarded<std::shared_ptr<const Choice>> choice_;
    // These two are shared with results that are still on their way to being published.
    const std::shared_ptr<Archive> archive_;
    const std::shared_ptr<Guarded<std::optional<KeptPair>>> preview_;
    /// A flood on this lane waits here, and not in front of other lanes' results.
    Budget unpublished_{{.frames = 256}};
    Clock::time_point log_window_start_;
    int faults_in_log_window_ = 0;
    health::Monitor monitor_;
    Lane lane_;
    std::unique_ptr<Source> source_;
    Guarded<std::string> source_description_;
};

}  // namespace oresight
