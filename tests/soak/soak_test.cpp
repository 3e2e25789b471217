// Run by tools/soak.sh, which says what it does.
#include <sys/mount.h>
#include <sys/socket.h>

#include <deque>
#include <fstream>
#include <future>
#include <thread>

#include "service/simulation/synthetic_camera.hpp"
#include "tests/soak/feeder.hpp"
#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

constexpr std::size_t lanes = 12;
/// The id of the frames that stall halfway. Each is a fault.
constexpr std::uint64_t stalled_id = 0;

struct Load {
    Size size;
    std::size_t batch = 0;
    std::size_t batches = 0;
    /// From one batch of a lane to its next, or zero for full speed.
    Clock::duration period{};
    std::chrono::seconds between_troubles{};
};

struct Footprint {
    double megabytes = 0;
    double descriptors = 0;
};

class Soak : public Line {
public:
    Soak() {
        for (const auto& [name, size] : {std::pair("state", "size=400m"), {"in", "size=3g"}}) {
            create_directory(folder / name);
            if (mount("tmpfs", (folder / name).c_str(), "tmpfs", 0, size) != 0) {
                throw Error("cannot mount: {}", last_error());
            }
        }
        folder.write("cube.csv", content_of(SOURCE_FOLDER "/models/demo/cube.csv"));
    }
    ~Soak() override {
        for (const char* name : {"state", "in"}) umount2((folder / name).c_str(), MNT_DETACH);
    }

    void run_with(const Load& load);

private:
    void configure_lanes(const Stock& stock);
    void follow_results();
    void kill_and_restart();
    void reload();
    void stall_clients();
    void fill_disk();
    Footprint footprint();

    Broker broker_;
    std::deque<Feeder> feeders_;
    std::jthread follower_;
    std::atomic<Seq> last_seq_ = 0;
    std::atomic<std::uint64_t> accounted_ = 0;
    std::vector<Client> stalled_;
    std::map<std::string, int> troubles_;
};

void Soak::configure_lanes(const Stock& stock) {
    std::string yaml = fmt::format(
        "backend: cpu\nkeep_results: 200000\nresults: {{{0}}}\nhttp: {{{0}}}\nmodbus: {{{0}}}\nmqtt: "
        "{{broker: '{1}'}}\nlanes:\n",
        listening, broker_.address());
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::array sources{(folder / fmt::format("in/{}", lane)).string(), "127.0.0.1:" + free_port(),
                                 fmt::format("unix:{}/{}", folder.path().string(), lane)};
        feeders_.emplace_back(sources.at(lane % 3), stock);
        yaml += fmt::format("- {{name: '{}', recipe: recipe.yaml, {}: '{}', pair_timeout_ms: 5000{}}}\n",
                            lane, lane % 3 == 0 ? "after: delete, watch" : "listen", sources.at(lane % 3),
                            lane < 2 ? ", archive: {every: 97, quota_mb: 60, reserve_mb: 50}" : "");
    }
    folder.write("oresight.yaml", yaml);
    folder.write("recipe.yaml", "cube: cube.csv\npresence: {span_above: 2}");
}

/// Until the daemon ends.
void Soak::follow_results() {
    follower_ =
        std::jthread([this, client = std::make_shared<Client>(subscriber(std::to_string(last_seq_)))] {
            for (Json result = client->next(); !result.is_null(); result = client->next()) {
                ASSERT_GT(result.value("seq", Seq{}), last_seq_) << result;
                if (result.at("frame") != std::to_string(stalled_id)) {
                    feeders_.at(std::stoul(result.value("lane", ""))).note_result(result);
                    ++accounted_;
                }
                last_seq_ = result.value("seq", Seq{});
            }
        });
}

void Soak::kill_and_restart() {
    ++troubles_["kills"];
    stop(SIGKILL);
    follower_ = {};
    start();
    const Seq newest = status().at("seq");
    follow_results();
    await("the results from before the kill", [&] { return last_seq_ >= newest; });
    for (Feeder& feeder : feeders_) feeder.note_restart();
}

void Soak::reload() {
    const std::string name = fmt::format("r{}", ++troubles_["reloads"]);
    // Another threshold makes a new model, and leaves the sums as they are.
    folder.write("recipe.yaml",
                 fmt::format("name: {}\ncube: cube.csv\npresence: {{span_above: 2, above: {}}}", name,
                             15 + troubles_["reloads"] % 3));
    daemon->signal(SIGHUP);
    await("the reload", [&] { return status().at("lanes").back().at("recipe") == name; });
}

void Soak::stall_clients() {
    ++troubles_["stalls"];
    stalled_.clear();
    stalled_.push_back(subscriber(""));
    stalled_.emplace_back(address_of("modbus")).write(std::string(3, '\0'));
    stalled_.emplace_back(address_of("http")).write("GET /api/results.csv HTTP/1.0\r\n\r\n");
    stalled_.emplace_back(sender(1)).write(text_of(stone_header(stalled_id, front)) + "half");
    for (const char* path :
         {"/api/pictures?lane=1", "/api/evidence?lane=0", "/api/trend?lane=2", "/metrics"}) {
        EXPECT_THAT(fetch(address_of("http") + path).status, testing::AnyOf(200, 404)) << path;
    }
}

void Soak::fill_disk() {
    std::ofstream ballast(folder / "state/ballast");
    const std::string block(megabyte, 'x');
    const Seq start = last_seq_;
    // A journal that has reached its size reuses its own space, and may never notice.
    bool was_noticed = false;
    for (const auto end = Clock::now() + 10s;
         Clock::now() < end && last_seq_ < start + 20'000 && !was_noticed;) {
        for (ballast.clear(); ballast << block << std::flush;) continue;
        was_noticed = has_alarm("journal_unwritable");
    }
    ++troubles_[was_noticed ? "full disks that stopped the journal" : "other full disks"];
    ballast.close();
    remove(folder / "state/ballast");
    await("recording to resume", [&] { return !has_alarm("journal_unwritable"); });
}

Footprint Soak::footprint() {
    const Path process = fmt::format("/proc/{}", daemon->pid());
    double size = 0;
    double resident = 0;
    std::ifstream(process / "statm") >> size >> resident;
    return {resident * getpagesize() / megabyte,
            static_cast<double>(std::distance(std::filesystem::directory_iterator(process / "fd"), {}))};
}

double median_of(std::span<const Footprint> samples, double Footprint::*part) {
    std::vector<Footprint> sorted(samples.begin(), samples.end());
    std::ranges::sort(sorted, {}, part);
    return sorted.at(sorted.size() / 2).*part;
}

void Soak::run_with(const Load& load) {
    const Stock stock(load.size, std::make_shared<Model>(Model{SyntheticCamera::glowing_colours()}));
    configure_lanes(stock);
    start();
    follow_results();
    const auto started = Clock::now();
    std::deque<std::future<void>> cameras;
    for (Feeder& feeder : feeders_) {
        cameras.push_back(std::async(
            std::launch::async,
            [&, next = started + load.period * std::ssize(cameras) / std::ssize(feeders_)]() mutable {
                for (std::size_t batch = 0; batch < load.batches; ++batch) {
                    std::this_thread::sleep_until(next += load.period);
                    feeder.feed(load.batch);
                }
            }));
    }

    // Kills end after a third of the run, so that one process lives long enough to show a leak.
    const std::uint64_t pairs = lanes * load.batches * load.batch;
    std::vector<Footprint> samples;
    const auto is_over = [](const std::future<void>& camera) {
        return camera.wait_for(0s) == std::future_status::ready;
    };
    for (int round = 0; !std::ranges::all_of(cameras, is_over); ++round) {
        std::this_thread::sleep_for(load.between_troubles);
        if (accounted_ > pairs * 4 / 10) samples.push_back(footprint());
        if (round % 4 == 0) stall_clients();
        if (round % 4 == 1) reload();
        if (round % 8 == 2) fill_disk();
        if (round % 2 == 1 && accounted_ < pairs / 3) kill_and_restart();
    }
    for (auto& camera : cameras) camera.get();
    stalled_.clear();
    await("the broker to have all", [&] { return status().at("mqtt").at("seq") >= last_seq_.load(); });
    await("the watched files to go", [&] {
        return std::ranges::none_of(std::filesystem::recursive_directory_iterator(folder / "in"),
                                    [](const auto& entry) { return entry.path().extension() == ".bmp"; });
    });
    EXPECT_EQ(stop(), 0);
    follower_ = {};
    EXPECT_EQ(accounted_, pairs);
    EXPECT_EQ(run({"sqlite3", folder / "state/journal.db", "PRAGMA integrity_check"}).out, "ok\n");

    const auto early = std::span(samples).first(samples.size() / 3);
    const auto late = std::span(samples).last(samples.size() / 3);
    ASSERT_FALSE(early.empty()) << "the run was too short to show a trend";
    std::uint64_t sent_again = 0;
    for (const Feeder& feeder : feeders_) sent_again += feeder.sent_again();
    fmt::print("{} pairs in {:.0f} s, each with one right result; {} were sent again after a kill\n", pairs,
               Seconds(Clock::now() - started).count(), sent_again);
    for (const auto& [trouble, count] : troubles_) fmt::print("{} {}\n", count, trouble);
    for (std::size_t tenth = 0; tenth < 10; ++tenth) {
        fmt::print("{:.0f} ", samples[tenth * samples.size() / 10].megabytes);
    }
    fmt::print("MB resident, from the last kill to the end\n");
    for (const auto& [name, part] :
         {std::pair("MB resident", &Footprint::megabytes), {"descriptors", &Footprint::descriptors}}) {
        fmt::print("{:.0f}, then {:.0f} {}\n", median_of(early, part), median_of(late, part), name);
        EXPECT_LE(median_of(late, part), 1.1 * median_of(early, part)) << name;
    }
}

TEST_F(Soak, SmallPairsAtFullSpeed) {
    constexpr std::size_t batch = 20;
    run_with(
        {{96, 64}, batch, divide_up(std::stoul(std::getenv("SOAK_SMALL_PAIRS")), lanes * batch), {}, 2s});
}

TEST_F(Soak, FullSizePairsAtFiveASecond) {
    run_with({{1936, 1456}, 1, std::stoul(std::getenv("SOAK_MINUTES")) * 60 * 5, 200ms, 5s});
}

}  // namespace
}  // namespace oresight::test
