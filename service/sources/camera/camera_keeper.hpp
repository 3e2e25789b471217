#pragma once

#include <thread>

#include "service/base/guard_thread.hpp"
#include "service/base/guarded.hpp"
#include "service/sources/camera/camera.hpp"
#include "service/sources/camera/camera_track.hpp"

namespace oresight {

/// Keeps one camera running from a thread of its own, and takes it up again whenever it is lost. Any thread
/// may call it.
class CameraKeeper {
public:
    struct Listener {
        Camera::Receiver receiver;
        std::function<void(CameraState)> note_state;
        std::function<void(ClockReading)> note_clock;
    };
    struct Report {
        LinkStatus link;
        /// Why it is not connected. Empty during the first try.
        std::string failure;
        /// The camera refuses its settings, so waiting will not help.
        bool is_misconfigured = false;
    };

    /// The `title` names the camera in the log.
    CameraKeeper(CameraSettings settings, std::string title, Listener listener);

    void request_stop() { thread_.request_stop(); }
    void restart() { restarts_ = true; }
    [[nodiscard]] Report report() const { return report_.get(); }

private:
    void run(const std::stop_token& stop);
    void keep(const std::shared_ptr<Camera>& camera, const std::stop_token& stop);
    void check(const std::shared_ptr<Camera>& camera, int readings, const std::stop_token& stop);

    const CameraSettings settings_;
    const std::string title_;
    const Listener listener_;
    Guarded<Report> report_;
    std::atomic<bool> restarts_ = false;
    /// Of the connections that have ended.
    LinkCounts earlier_counts_{};
    /// Makes all calls that wait for the camera, so that neither a stop nor an alarm has to.
    GuardThread guard_;
    std::jthread thread_;
};

}  // namespace oresight
