// Twelve lanes with one stone a trigger. Each pair must get exactly one right result.
#include <deque>
#include <future>

#include "service/simulation/synthetic_camera.hpp"
#include "tests/soak/feeder.hpp"
#include "tests/soak/troubled_line.hpp"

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

class StonesSoak : public TroubledLine {
protected:
    void run_with(const Load& load);

private:
    std::string add_lanes(const Stock& stock);

    // Another threshold makes a new model, and leaves the sums as they are.
    void write_recipes(const std::string& name, int reloads) override {
        folder.write("recipe.yaml", fmt::format("name: {}\ncube: " SOURCE_FOLDER "/models/demo/cube.csv\n"
                                                "presence: {{span_above: 2, above: {}}}",
                                                name, 15 + reloads % 3));
    }
    void note_result(const Json& result) override {
        if (result.at("frame") == std::to_string(stalled_id)) return;
        feeders_.at(std::stoul(result.value("lane", ""))).note_result(result);
        ++accounted_;
    }
    void note_restart(WallTime /*killed*/) override {
        for (Feeder& feeder : feeders_) feeder.note_restart();
    }
    void stall_senders(std::vector<Client>& stalled) override {
        stalled.emplace_back(sender(1)).write(text_of(stone_header(stalled_id, front)) + "half");
    }

    std::deque<Feeder> feeders_;
    std::atomic<std::uint64_t> accounted_ = 0;
};

std::string StonesSoak::add_lanes(const Stock& stock) {
    std::string yaml = "keep_results: 200000\nlanes:\n";
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::array sources{(folder / fmt::format("in/{}", lane)).string(), "127.0.0.1:" + free_port(),
                                 fmt::format("unix:{}/{}", folder.path().string(), lane)};
        feeders_.emplace_back(sources.at(lane % 3), stock);
        yaml += fmt::format("- {{name: '{}', recipe: recipe.yaml, {}: '{}', pair_timeout_ms: 5000{}}}\n",
                            lane, lane % 3 == 0 ? "after: delete, watch" : "listen", sources.at(lane % 3),
                            lane < 2 ? ", archive: {every: 97, quota_mb: 60, reserve_mb: 50}" : "");
    }
    return yaml;
}

void StonesSoak::run_with(const Load& load) {
    const Stock stock(load.size, std::make_shared<Model>(Model{SyntheticCamera::glowing_colours()}));
    begin(add_lanes(stock));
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

    const std::uint64_t pairs = lanes * load.batches * load.batch;
    const auto is_over = [](const std::future<void>& camera) {
        return camera.wait_for(0s) == std::future_status::ready;
    };
    while (!std::ranges::all_of(cameras, is_over)) {
        std::this_thread::sleep_for(load.between_troubles);
        make_trouble(static_cast<double>(accounted_) / static_cast<double>(pairs));
    }
    for (auto& camera : cameras) camera.get();
    await("the watched files to go", [&] {
        return std::ranges::none_of(std::filesystem::recursive_directory_iterator(folder / "in"),
                                    [](const auto& entry) { return entry.path().extension() == ".bmp"; });
    });
    finish();
    EXPECT_EQ(accounted_, pairs);

    std::uint64_t sent_again = 0;
    for (const Feeder& feeder : feeders_) sent_again += feeder.sent_again();
    fmt::print("{} pairs in {:.0f} s, each with one right result; {} were sent again after a kill\n", pairs,
               Seconds(Clock::now() - started).count(), sent_again);
}

TEST_F(StonesSoak, SmallPairsAtFullSpeed) {
    constexpr std::size_t batch = 20;
    run_with(
        {{96, 64}, batch, divide_up(std::stoul(std::getenv("SOAK_SMALL_PAIRS")), lanes * batch), {}, 2s});
}

TEST_F(StonesSoak, FullSizePairsAtFiveASecond) {
    run_with({{1936, 1456}, 1, std::stoul(std::getenv("SOAK_MINUTES")) * 60 * 5, 200ms, 5s});
}

}  // namespace
}  // namespace oresight::test
