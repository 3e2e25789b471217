#pragma once

#include <map>
#include <thread>

#include "tests/system/plant_systems.hpp"
#include "tests/system/slow_folder.hpp"

namespace oresight::test {

/// A daemon with all outlets, and all that may befall it while its lanes run. Run by tools/soak.sh.
class TroubledLine : public Line {
public:
    TroubledLine();
    ~TroubledLine() override;

protected:
    /// `keys` are the configuration's, but for the outlets.
    void begin(const std::string& keys);
    /// Each call brings other troubles. Kills end after a third of the run, so that one process lives long
    /// enough to show a leak.
    void make_trouble(double share_done);
    /// Stops the daemon, and checks that it has not grown.
    void finish();

    virtual void write_recipes(const std::string& name, int reloads) = 0;
    /// Each once and in order, on a thread of its own.
    virtual void note_result(const Json& result) = 0;
    /// All results from before the kill have been noted.
    virtual void note_restart(WallTime killed) = 0;
    virtual void stall_senders(std::vector<Client>& /*stalled*/) {}

private:
    struct Footprint {
        double megabytes = 0;
        double descriptors = 0;
    };

    void follow_results();
    void kill_and_restart();
    void reload();
    void stall_clients();
    void fill_disk();
    void slow_disk();
    [[nodiscard]] Footprint footprint();
    void expect_no_growth() const;

    Broker broker_;
    SlowFolder disk_{folder / "state"};
    std::jthread follower_;
    std::atomic<Seq> last_seq_ = 0;
    std::vector<Client> stalled_;
    int round_ = 0;
    std::map<std::string, int> troubles_;
    std::vector<Footprint> footprints_;
};

}  // namespace oresight::test
