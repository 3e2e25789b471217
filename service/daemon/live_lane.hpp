#pragma once

#include "service/daemon/config.hpp"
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

/// A lane with its source and its archive, wired to the recorder.
class LiveLane {
public:
    LiveLane(const LaneConfig& config, SharedRecipe recipe, const LaneContext& context);

    /// Frames come in from now on. Throws `Error` where they cannot.
    void open_source();
    void close_source() { source_.reset(); }

    [[nodiscard]] const std::string& name() const { return config_.name; }
    /// Throws `Error` for a recipe that this lane's cameras cannot serve.
    void change_recipe(const SharedRecipe& recipe);
    [[nodiscard]] const health::Monitor& monitor() const { return monitor_; }
    [[nodiscard]] const Lane& pipeline() const { return lane_; }
    [[nodiscard]] const std::string& source_description() const { return source_description_; }
    [[nodiscard]] const Archive* archive() const { return archive_.get(); }

private:
    void deliver(Pair& pair, std::optional<Result> result);
    void keep_evidence(Pair& pair);
    void log_fault(const Result& result);

    const LaneConfig config_;
    const LaneContext context_;
    /// Shared with results that are still on their way to being published.
    std::shared_ptr<Archive> archive_;
    /// A flood on this lane waits here, and not in front of other lanes' results.
    Budget unpublished_{{.frames = 256}};
    Clock::time_point log_window_start_;
    int faults_in_log_window_ = 0;
    health::Monitor monitor_;
    std::jthread monitor_ticker_;
    Lane lane_;
    std::unique_ptr<Source> source_;
    std::string source_description_;
};

}  // namespace oresight
