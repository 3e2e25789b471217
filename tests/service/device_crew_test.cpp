#include "service/pipeline/device_crew.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "service/base/queue.hpp"

namespace oresight::test {
namespace {

/// Its sum of a frame is the frame's stride, and each launch waits to be told how it ends.
class GatedDevice final : public Backend {
public:
    enum class End { answers, fails };

    [[nodiscard]] std::string_view name() const override { return "gated"; }
    [[nodiscard]] std::string device() const override { return "gated"; }
    std::unique_ptr<Inspector> make_inspector() override {
        ++inspectors;
        return std::make_unique<Gated>(*this);
    }
    std::unique_ptr<StageRunner> make_stage_runner() override { return nullptr; }
    void preload(const SharedModel& /*model*/) override {}
    HostMemory allocate(std::size_t /*bytes*/) override { return nullptr; }

    std::atomic<int> inspectors = 0;
    /// The sums in each launch.
    Queue<std::vector<std::uint32_t>> launches;
    Queue<End> ends;

private:
    struct Gated final : Inspector {
        explicit Gated(GatedDevice& owner) : device(owner) {}

        KernelOutput inspect(const Inspection& only) override {
            launch({sum_of(only)});
            return {{sum_of(only)}};
        }
        std::array<KernelOutput, 2> inspect_both(const Inspection& first, const Inspection& second) override {
            launch({sum_of(first), sum_of(second)});
            return {KernelOutput{{sum_of(first)}}, KernelOutput{{sum_of(second)}}};
        }
        void launch(std::vector<std::uint32_t> sums) const {
            device.launches.push(std::move(sums));
            if (device.ends.pop() == End::fails) throw DeviceError("it broke");
        }
        static std::uint32_t sum_of(const Inspection& one) {
            return static_cast<std::uint32_t>(one.frame.stride);
        }

        GatedDevice& device;
    };
};

class Crew : public testing::Test {
protected:
    void TearDown() override { device->ends.close(); }

    /// Returns once the frame waits in line.
    std::future<std::uint32_t> hand_in(int sum, const SharedModel& of,
                                       Milliseconds patience = std::chrono::hours(1)) {
        const std::size_t before = crew.frames_in_hand();
        auto answer = std::async(std::launch::async, [=, this] {
            return crew.inspect({of, Side::front, {.stride = sum}}, pixels, patience).totals.sum;
        });
        while (crew.frames_in_hand() == before &&
               answer.wait_for(Milliseconds(1)) != std::future_status::ready) {
            continue;
        }
        return answer;
    }

    const SharedModel model = std::make_shared<Model>();
    const Owner pixels = std::make_shared<int>();
    const std::shared_ptr<GatedDevice> device = std::make_shared<GatedDevice>();
    DeviceCrew crew{device, 1};
};

TEST_F(Crew, LaunchesFramesThatWaitTwoAtATimeAndGivesEachItsOwnAnswer) {
    std::vector<std::future<std::uint32_t>> answers;
    answers.push_back(hand_in(1, model));
    EXPECT_THAT(device->launches.pop().value(), testing::ElementsAre(1));
    answers.push_back(hand_in(2, model));
    answers.push_back(hand_in(3, std::make_shared<Model>()));
    answers.push_back(hand_in(4, model));
    answers.push_back(hand_in(5, model));
    device->ends.close();
    EXPECT_THAT(device->launches.pop().value(), testing::ElementsAre(2, 4));
    EXPECT_THAT(device->launches.pop().value(), testing::ElementsAre(3));
    EXPECT_THAT(device->launches.pop().value(), testing::ElementsAre(5));
    for (std::uint32_t sum = 0; auto& answer : answers) EXPECT_EQ(answer.get(), ++sum);
    EXPECT_EQ(pixels.use_count(), 1);
}

TEST_F(Crew, NeverUsesAnInspectorAgainOnceItHasFailed) {
    auto failed = hand_in(1, model);
    device->launches.pop();
    auto next = hand_in(2, model);
    device->ends.push(GatedDevice::End::fails);
    device->ends.push(GatedDevice::End::answers);
    EXPECT_THROW(failed.get(), DeviceError);
    EXPECT_EQ(next.get(), 2U);
    EXPECT_EQ(device->inspectors, 2);
}

TEST_F(Crew, TimesAFrameOnlyOnceTheDeviceHasIt) {
    auto slow = hand_in(1, model);
    device->launches.pop();
    auto impatient = hand_in(2, model, Milliseconds(1));
    EXPECT_EQ(impatient.wait_for(Milliseconds(50)), std::future_status::timeout);
    device->ends.push(GatedDevice::End::answers);
    EXPECT_EQ(slow.get(), 1U);
    EXPECT_THROW(impatient.get(), DeviceError);
}

TEST_F(Crew, EndsEveryWaitWhenDismissedAndKeepsTheFrameThatTheDeviceStillReads) {
    auto hung = hand_in(1, model);
    device->launches.pop();
    auto waiting = hand_in(3, model);
    crew.dismiss();
    EXPECT_THROW(hung.get(), DeviceError);
    EXPECT_THROW(waiting.get(), DeviceError);
    EXPECT_THROW(hand_in(4, model).get(), DeviceError);
    EXPECT_EQ(pixels.use_count(), 2);
}

}  // namespace
}  // namespace oresight::test
