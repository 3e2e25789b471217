#pragma once

#include <list>

#include "service/daemon/live_lane.hpp"
#include "service/model/recipe_reader.hpp"
#include "service/publish/results_port.hpp"

namespace oresight {

/// The whole service. It serves from construction, and destruction finishes the pairs in hand.
class Daemon {
public:
    /// Throws where anything in the configuration cannot be set up.
    explicit Daemon(Config config);
    ~Daemon();

    /// Loads each lane's recipe anew. A lane whose recipe is bad keeps its old one, with an alarm.
    void reload();

    /// One line for people, such as systemd's status text.
    [[nodiscard]] std::string summary() const;
    [[nodiscard]] const Progress& progress() const { return supervision_.progress; }
    [[nodiscard]] const Address& results_address() const { return port_->address(); }
    [[nodiscard]] const std::list<LiveLane>& lanes() const { return lanes_; }

private:
    [[nodiscard]] std::string status_json() const;
    void change_recipe(LiveLane& lane, const Path& file);

    const Config config_;
    const Clock::time_point started_ = Clock::now();
    Supervision supervision_;
    RecipeShelf recipes_;
    std::optional<Engine> engine_;
    std::optional<Recorder> recorder_;
    mutable std::mutex lanes_mutex_;  // against the port's thread; only the main thread changes the lanes
    std::list<LiveLane> lanes_;
    std::optional<ResultsPort> port_;
};

}  // namespace oresight
