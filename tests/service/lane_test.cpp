#include "service/pipeline/lane.hpp"

#include <future>

#include "service/base/guard_thread.hpp"
#include "service/base/queue.hpp"
#include "tests/support/alarms.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pictures.hpp"

namespace oresight::test {
namespace {

class OneLane : public testing::Test {
protected:
    void open(LaneSettings settings) {
        settings.pair_timeout = 1h;
        const auto model = std::make_shared<Model>();
        lane.emplace(settings, std::make_shared<Recipe>(Recipe{.model = model, .span_above = 2}), engine,
                     alarms, [this](const Pair&, const std::optional<Result>& result) {
                         const Fault* fault = result.value().fault();
                         results.push(fmt::format("{} {}", result->frame,
                                                  fault != nullptr ? name_of(fault->code) : "judged"));
                     });
    }
    void submit(
        const std::string& id, Side side, const std::function<void()>& while_read = [] {}) {
        lane->submit({.id = id, .side = side, .fetch = [this, while_read](const Allocate&) {
                          while_read();
                          return Payload{.bytes = bytes_of(file)};
                      }});
    }
    std::vector<std::string> finish() {
        lane->finish();
        results.close();
        std::vector<std::string> all_results;
        while (const auto result = results.pop()) all_results.push_back(*result);
        return all_results;
    }

    const std::string file = stone_file(9);
    Alarms alarms;
    Engine engine{{BackendKind::cpu}, alarms};
    Queue<std::string> results;
    std::optional<Lane> lane;
};

TEST_F(OneLane, EachPairHasOneResultInOrderEvenAtTheEnd) {
    open({.workers = 3});
    std::promise<void> later_pair_is_read;
    submit("1", Side::front, [gate = later_pair_is_read.get_future().share()] { gate.wait(); });
    submit("1", Side::back);
    submit("2", Side::front, [] { throw FrameError(FaultCode::unreadable, "torn"); });
    submit("2", Side::back, [&] { later_pair_is_read.set_value(); });
    submit("3", Side::back);
    EXPECT_THAT(finish(), ElementsAre("1 judged", "2 unreadable", "3 missing_front"));
}

TEST_F(OneLane, AFullLaneWithATimeLimitShedsToAdmitANewFrame) {
    std::promise<void> admitted;
    open({.time_limit = 4ms, .workers = 1, .wait_for_sink = [gate = admitted.get_future().share()] {
              gate.wait();
          }});
    for (const char* id : {"old", "new"}) {
        for (const Side side : both_sides) {
            lane->submit({.id = id,
                          .side = side,
                          .fetch = [this, place = lane->admit(side, 100 * megabyte, {})](const Allocate&) {
                              return Payload{.bytes = bytes_of(file)};
                          }});
        }
    }
    admitted.set_value();
    EXPECT_THAT(finish(), ElementsAre("old overloaded", "new judged"));
}

TEST(GuardThread, AStopEndsTheWaitForACallThatHangs) {
    std::promise<void> released;
    std::stop_source lost;
    const auto hang = [gate = released.get_future().share(), lost] {
        lost.request_stop();
        gate.wait();
        return 0;
    };
    EXPECT_THROW(GuardThread().call(hang, 1h, lost.get_token()), DeviceError);
    released.set_value();
}

}  // namespace
}  // namespace oresight::test
