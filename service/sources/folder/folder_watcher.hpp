#pragma once

#include <thread>

#include "service/domain/file_ledger.hpp"
#include "service/domain/supervision.hpp"
#include "service/sources/folder/arrivals.hpp"
#include "service/sources/folder/folder_scan.hpp"
#include "service/sources/folder/volume_watch.hpp"

namespace oresight {

struct WatchSettings {
    Path root;
    AfterResult after = AfterResult::keep;
    Milliseconds settle{250};
    /// Scans all the time, as it does by itself on a network share.
    bool always_poll = false;

    friend bool operator==(const WatchSettings&, const WatchSettings&) = default;
};

/// Hands in each picture that appears in a watched directory, once, and only when it is whole.
class FolderWatcher final : public Source {
public:
    struct Lane {
        std::string name;
        int cameras = 2;
        Milliseconds pair_timeout;
        Intake& intake;
        std::unique_ptr<FileLedger> ledger;
    };

    /// Makes the folders where they are missing. Throws `Error` where it cannot.
    FolderWatcher(WatchSettings settings, Lane lane, Supervision& supervision);

    [[nodiscard]] std::string description() const override { return settings_.root.string(); }

private:
    void run(const std::stop_token& stop);
    /// Returns when to come back, if no event comes first.
    Clock::time_point step();
    void attach();
    void detach();
    void start_scan(bool sweeps_ledger);
    Clock::time_point advance_scan();
    void wait(Clock::time_point until) const;

    const WatchSettings settings_;
    const Lane lane_;
    Progress& progress_;
    const AlarmSwitch folder_alarm_;
    Claims claims_;
    VolumeWatch volume_;
    Wakeup stop_wakeup_;

    std::optional<FolderEvents> folders_;
    std::optional<Arrivals> arrivals_;
    std::optional<FolderScan> scan_;
    Pause scan_pause_;
    bool is_catching_up_ = true;
    bool needs_scan_ = false;
    Clock::time_point next_poll_;
    Clock::time_point next_sweep_;
    Clock::time_point next_folder_check_;
    Clock::time_point next_volume_check_;
    std::jthread thread_;
};

}  // namespace oresight
