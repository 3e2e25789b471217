#pragma once

#include <condition_variable>

#include "service/base/budget.hpp"
#include "service/base/right_of_way.hpp"
#include "service/domain/alarms.hpp"
#include "service/domain/intake.hpp"
#include "service/sources/camera/camera_keeper.hpp"
#include "service/sources/camera/lag_finder.hpp"
#include "service/sources/camera/trigger_queue.hpp"

namespace oresight {

/// A lane's cameras as its source. Each trigger gives one frame for each camera, under the trigger's number,
/// and those that did not come are faults.
class CameraSource final : public Source {
public:
    struct Settings : TriggerMatcher::Settings {
        /// Cameras start one after the other, and the triggers before their first pair are left out.
        bool starts_with_pair = false;
        /// Optional, and outlives the source.
        RightOfWay* right_of_way = nullptr;
    };

    /// It waits a moment for the cameras, and then goes on without them.
    CameraSource(const Settings& settings, const std::string& lane, Intake& intake, Alarms& alarms);
    ~CameraSource() override;
    CameraSource(const CameraSource&) = delete;
    CameraSource& operator=(const CameraSource&) = delete;

    [[nodiscard]] std::string description() const override;
    [[nodiscard]] Report report() const override;
    void require_fit() const override;

private:
    [[nodiscard]] CameraKeeper::Listener listener_for(Side side);
    template <typename Change>
    void change_matcher(Change change);
    /// Needs `mutex_`.
    void match(Clock::time_point now);
    [[nodiscard]] HostMemory allocate(Side side, std::size_t bytes);
    void hand_on_triggers(const std::stop_token& stop);
    void watch_pairing(const Captures& trigger);
    void hand_on(Captures trigger);
    [[nodiscard]] std::string title_of(Side side) const;
    [[nodiscard]] CameraKeeper::Report report_of(Side side) const;
    void look_after_cameras(Clock::time_point now);

    const Settings settings_;
    Intake& intake_;
    /// For the frames that wait here, and the buffers that wait for frames.
    const Each<Side, Budget> memory_;
    const AlarmSwitch lost_alarm_;
    LingeringAlarm packets_alarm_;
    Each<Side, LinkCounts> counts_shown_{};

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    TriggerMatcher matcher_;
    TriggerQueue matched_;
    bool has_news_ = false;

    bool has_had_pair_ = false;
    LagFinder lag_finder_;
    /// Since the cameras were last started for want of pairs.
    std::optional<Clock::time_point> last_pair_;
    std::atomic<bool> wants_restart_ = false;
    std::jthread handing_on_;
    Each<Side, std::optional<CameraKeeper>> keepers_;
    std::jthread alarming_;
};

}  // namespace oresight
