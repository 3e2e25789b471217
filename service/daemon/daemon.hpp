#pragma once

#include <deque>

#include "service/base/ticker.hpp"
#include "service/daemon/live_lane.hpp"
#include "service/outlets/outlet.hpp"

namespace oresight {

/// The whole service. Any thread may call it.
class Daemon final : public DaemonView {
public:
    /// Finishes the pairs in hand. A thread that hangs in a watched folder may wake at any time, so then the
    /// daemon is stopped but never freed.
    struct Stopper {
        void operator()(Daemon* daemon) const;
    };
    using Running = std::unique_ptr<Daemon, Stopper>;

    /// Throws where anything in the configuration cannot be set up.
    static Running start(Config config);

    /// The lane that has been at one frame for longer than `patience`, if any.
    [[nodiscard]] std::optional<std::string> stuck_lane(Clock::duration patience) const;
    /// Loads each lane's recipes anew. A lane with a bad one keeps its old ones, with an alarm.
    void reload();

    [[nodiscard]] Feed& feed() override { return recorder_->feed(); }
    [[nodiscard]] const Path& state_folder() const override { return config_.state; }
    [[nodiscard]] const shifts::Plan& shift_plan() const override { return config_.shifts; }
    [[nodiscard]] Alarms& alarms() override { return alarms_; }
    [[nodiscard]] Status status() const override;
    [[nodiscard]] LaneStatus lane_status(std::size_t lane) const override;
    [[nodiscard]] std::vector<KeptPair> preview(std::size_t lane) const override {
        return lanes_.at(lane).dispatcher().preview();
    }
    [[nodiscard]] std::shared_ptr<const Archive> archive(std::size_t lane) const override {
        return lanes_.at(lane).dispatcher().archive();
    }
    [[nodiscard]] eject::Handshake& handshake(std::size_t lane) override {
        return lanes_.at(lane).dispatcher().handshake();
    }
    bool select_recipe(std::size_t lane, std::size_t number) override {
        return lanes_.at(lane).select_recipe(number);
    }
    bool set_speed(std::size_t lane, std::uint16_t mm_s) override;

private:
    explicit Daemon(Config config);
    void open_lanes();
    void open_outlets();
    void open_sources();
    void tick();
    /// Why it is not ready, where the lane cannot see that itself.
    [[nodiscard]] std::string_view trouble_of(const LiveLane& lane) const;
    /// False where a lane's thread had to be left behind.
    bool stop();

    const Config config_;
    const Clock::time_point started_ = Clock::now();
    Alarms alarms_;
    StallWatch stalls_;
    RightOfWay right_of_way_{usable_cores()};
    Nudge save_nudge_;
    RecipeShelf recipes_;
    std::optional<Engine> engine_;
    std::optional<Recorder> recorder_;
    std::deque<LiveLane> lanes_;
    /// Why no lane is ready, if that is so.
    std::atomic<const char*> obstacle_ = "starting";
    mutable std::mutex outlets_mutex_;  // against the outlets' own threads
    std::vector<std::pair<std::string, std::unique_ptr<Outlet>>> outlets_;
    std::jthread stall_ticker_;
    std::jthread ticker_;
    std::jthread saver_;
};

}  // namespace oresight
