#pragma once

#include <deque>

#include "service/daemon/live_lane.hpp"
#include "service/outlets/outlet.hpp"

namespace oresight {

/// The whole service. It serves from construction, and destruction finishes the pairs in hand.
class Daemon final : public DaemonView {
public:
    /// Throws where anything in the configuration cannot be set up.
    explicit Daemon(Config config);
    ~Daemon() override { stop(); }
    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;

    /// Loads each lane's recipes anew. A lane with a bad one keeps its old ones, with an alarm.
    void reload();

    [[nodiscard]] Feed& feed() override { return recorder_->feed(); }
    [[nodiscard]] const Path& state_folder() const override { return config_.state; }
    [[nodiscard]] Supervision& supervision() override { return supervision_; }
    [[nodiscard]] Status status() const override;
    [[nodiscard]] LaneStatus lane_status(std::size_t lane) const override;
    [[nodiscard]] std::optional<KeptPair> preview(std::size_t lane) const override {
        return lanes_.at(lane).preview();
    }
    [[nodiscard]] std::shared_ptr<const Archive> archive(std::size_t lane) const override {
        return lanes_.at(lane).archive();
    }
    bool select_recipe(std::size_t lane, std::size_t number) override {
        return lanes_.at(lane).select_recipe(number);
    }

private:
    void open_outlets();
    void open_sources();
    void stop();

    const Config config_;
    const Clock::time_point started_ = Clock::now();
    Supervision supervision_;
    RecipeShelf recipes_;
    std::optional<Engine> engine_;
    std::optional<Recorder> recorder_;
    std::deque<LiveLane> lanes_;
    /// Why no lane is ready, if that is so.
    std::atomic<const char*> obstacle_ = "starting";
    mutable std::mutex outlets_mutex_;  // against the outlets' own threads
    std::vector<std::pair<std::string, std::unique_ptr<Outlet>>> outlets_;
    std::jthread ticker_;
};

}  // namespace oresight
