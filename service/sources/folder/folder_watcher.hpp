#pragma once

#include <future>
#include <thread>

#include "service/sources/folder/arrivals.hpp"
#include "service/sources/folder/folder_scan.hpp"
#include "service/sources/folder/volume_watch.hpp"

namespace oresight {

/// Hands in each picture that appears in a watched directory, once, and only when it is whole. Only its own
/// thread touches the directory, which may be a share that hangs.
class FolderWatcher final : public Source {
public:
    /// A folder that takes longer over a call is unavailable.
    static constexpr std::chrono::seconds patience{2};

    struct Lane {
        std::string name;
        int cameras = 2;
        FileNames files;
        Milliseconds pair_timeout;
        std::optional<Milliseconds> time_limit;
        PairingIntake& intake;
        JudgedFiles& judged;
        /// Its calls on the folder are steps of this.
        Progress& progress;
    };

    /// Makes the folders where they are missing. Throws `Error` where it finds in time that it cannot.
    FolderWatcher(WatchSettings settings, Lane lane, Alarms& alarms);

    [[nodiscard]] std::string description() const override { return settings_.root.string(); }

private:
    void run(const std::stop_token& stop);
    void prepare();
    /// Returns when to come back, if no event comes first.
    Clock::time_point step(Clock::time_point now);
    void attach();
    void detach();
    void start_scan(bool sweeps_ledger, std::optional<Clock::time_point> since, Clock::time_point now);
    Clock::time_point advance_scan(Clock::time_point now);
    void wait(Clock::time_point until) const;

    const WatchSettings settings_;
    const Lane lane_;
    const AlarmSwitch folder_alarm_;
    const AlarmSwitch age_alarm_;
    VolumeWatch volume_;
    NameWatch names_;
    Wakeup stop_wakeup_;
    std::optional<std::promise<void>> first_step_;
    bool is_prepared_ = false;

    std::optional<FolderEvents> folders_;
    std::optional<Arrivals> arrivals_;
    std::optional<FolderScan> scan_;
    Pause scan_pause_;
    bool needs_scan_ = true;
    Clock::time_point scan_start_;
    /// The files that this scan finds have come since then. Nothing where it catches up.
    std::optional<Clock::time_point> found_since_;
    Clock::time_point next_poll_;
    Clock::time_point next_sweep_;
    Clock::time_point next_folder_check_;
    Clock::time_point next_volume_check_;
    Clock::time_point next_name_check_;
    std::jthread thread_;
};

}  // namespace oresight
