// Three lanes of bulk feed, whose belts never stop: frames from a socket, a stream with a Modbus coupler, and
// GigE Vision cameras with a valve board. Each piece that passed is accounted for.
#include <sstream>

#include "service/simulation/gige/simulated_rig.hpp"
#include "service/simulation/simulated_board.hpp"
#include "service/simulation/simulated_coupler.hpp"
#include "tests/soak/belt.hpp"
#include "tests/soak/troubled_line.hpp"

namespace oresight::test {
namespace {

constexpr int nozzles = 32;
constexpr auto frame_period = 50ms;

class BeltsSoak : public TroubledLine {
protected:
    void write_recipes(const std::string& name, int /*reloads*/) override {
        for (const bool is_stream : {false, true}) {
            folder.write(is_stream ? "stream.yaml" : "frames.yaml",
                         fmt::format("name: {}\ncube: " SOURCE_FOLDER "/models/demo/bulk/cube.csv\n"
                                     "cube_classes: class\npieces: {{back: mirrored, stream: {}}}\n"
                                     "accept: {{min_share: {{fluorite: 0.1}}}}\n",
                                     name, is_stream));
        }
    }
    void note_result(const Json& /*result*/) override { ++published; }
    void note_restart(WallTime killed) override { kills.push_back(killed); }

    static std::vector<Periods> openings_of(const ValveLog& log) {
        std::vector<Periods> valves(nozzles);
        for (int valve = 0; valve < nozzles; ++valve) valves.begin()[valve] = log.of(valve);
        return valves;
    }

    std::atomic<std::uint64_t> published = 0;
    std::vector<WallTime> kills;
};

TEST_F(BeltsSoak, EveryPieceIsAccountedFor) {
    write_recipes("r0", 0);
    std::array belts{Belt({.size = {1024, 512}}, folder / "frames.yaml", frame_period),
                     Belt({.size = {2048, 32}, .is_stream = true}, folder / "stream.yaml", 10ms),
                     Belt({.size = {512, 256}}, folder / "frames.yaml", frame_period)};
    ValveLog coupled(nozzles);
    ValveLog on_board(nozzles);
    const SimulatedCoupler coupler(Address::parse("127.0.0.1:5020"), coupled, 100ms);
    const SimulatedBoard board(Address::parse("127.0.0.1:5021"), on_board,
                               {.drift = 1e-4, .loses_every = 97});
    auto rig = start_rig({.addresses = {"127.0.0.1", "127.0.0.2"},
                          .size = belts[2].size(),
                          .triggers_a_second = 1s / frame_period,
                          .draw = [&](std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) {
                              belts[2].note_trigger(trigger);
                              std::ranges::copy(belts[2].pixels(trigger, side), pixels.begin());
                          }});
    begin(fmt::format(R"(
lanes:
- {{name: '0', recipe: frames.yaml, listen: '127.0.0.1:5000', archive: {{every: 97, quota_mb: 30, reserve_mb: 50}}}}
- name: '1'
  recipe: stream.yaml
  listen: '127.0.0.1:5001'
  geometry: {{mm_per_pixel: 0.5, speed_m_s: 1.6}}
  nozzles: {{eject_on: reject, count: {0}, distance_mm: 400, modbus: '127.0.0.1:5020'}}
- name: '2'
  recipe: frames.yaml
  cameras: {{front: {{address: 127.0.0.1}}, back: {{address: 127.0.0.2}}}}
  geometry: {{mm_per_pixel: 0.4, speed_m_s: 2.5}}
  nozzles: {{eject_on: reject, count: {0}, distance_mm: 400, board: '127.0.0.1:5021'}}
)",
                      nozzles));
    {
        const std::jthread frames(
            [&](const std::stop_token& stop) { belts[0].send_to("127.0.0.1:5000", stop); });
        const std::jthread strips(
            [&](const std::stop_token& stop) { belts[1].send_to("127.0.0.1:5001", stop); });
        const Seconds length = std::chrono::minutes(std::stoi(std::getenv("SOAK_MINUTES")));
        for (const auto start = Clock::now(); Clock::now() < start + length;) {
            std::this_thread::sleep_for(8s);
            make_trouble((Clock::now() - start) / length);
        }
    }
    belts[2].note_first_trigger_at(rig->time_of(1));
    rig.reset();
    // The last pieces are still on their way to the nozzles.
    std::this_thread::sleep_for(1s);
    finish();

    const std::array valves{std::vector<Periods>(), openings_of(coupled), openings_of(on_board)};
    std::istringstream journal(oresight({"export", "--config", config, "--fates", "--format", "jsonl"}).out);
    std::uint64_t exported = 0;
    for (std::string line; std::getline(journal, line) && !HasFatalFailure(); ++exported) {
        const Json result = Json::parse(line);
        const std::size_t lane = std::stoul(result.value("lane", ""));
        belts.at(lane).account(result, valves.at(lane));
    }
    EXPECT_EQ(exported, published);
    for (Belt& belt : belts) {
        belt.close_accounts(kills);
        fmt::print("{}\n", Json(belt.accounts()).dump());
    }
}

}  // namespace
}  // namespace oresight::test
