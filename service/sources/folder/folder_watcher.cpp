#include "service/sources/folder/folder_watcher.hpp"

#include <poll.h>

#include "service/base/log.hpp"

namespace oresight {
namespace {

constexpr Milliseconds poll_period(100);
constexpr Milliseconds folder_check_period(250);
constexpr std::chrono::minutes sweep_period(10);
// Old files are handed in a few at a time, so that a live frame never queues behind many.
constexpr std::size_t most_backlog = 16;
constexpr std::size_t most_pending = 1024;

// Handing over a file can take a while, but not as long as this.
constexpr Milliseconds least_stale_age = std::chrono::seconds(10);

/// True once for each period.
bool is_due(Clock::time_point& next, Clock::duration period, Clock::time_point now) {
    if (now < next) return false;
    next = now + period;
    return true;
}

}  // namespace

FolderWatcher::FolderWatcher(WatchSettings settings, Lane lane, Alarms& alarms)
    : settings_(std::move(settings)),
      lane_(std::move(lane)),
      folder_alarm_(alarms, folder_unavailable, lane_.name),
      age_alarm_(alarms, "files_too_old", lane_.name),
      volume_(settings_.root, settings_.after == AfterResult::remove, {alarms, "volume_filling", lane_.name}),
      names_(alarms, lane_.name) {
    std::future<void> first_step = first_step_.emplace().get_future();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    if (first_step.wait_for(patience + folder_check_period) == std::future_status::ready) first_step.get();
}

void FolderWatcher::run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { stop_wakeup_.signal(); });
    // The last step takes in the files that were whole when the stop came.
    for (bool is_last = false; !is_last; first_step_.reset()) {
        is_last = stop.stop_requested();
        const auto now = Clock::now();
        Clock::time_point next = now + folder_check_period;
        try {
            const Progress::Step watching(lane_.progress);
            next = std::min(next, step(now));
            if (first_step_) first_step_->set_value();
        } catch (const std::exception& error) {
            if (first_step_) {
                first_step_->set_exception(std::current_exception());
            } else if (!stop.stop_requested()) {
                folder_alarm_.raise(
                    fmt::format("cannot watch {}: {}", settings_.root.string(), error.what()));
            }
            detach();
        }
        wait(next);
    }
}

void FolderWatcher::prepare() {
    std::filesystem::create_directories(settings_.root);
    const FrameLayout layout(settings_.root, lane_.cameras, lane_.files);
    for (const Side side : sides_of(lane_.cameras)) create_directories(settings_.root / layout.folder(side));
    if (lane_.cameras == 1 && !lane_.files.has_patterns()) require_no_back_frames(settings_.root);
    is_prepared_ = true;
}

void FolderWatcher::attach() {
    if (!is_prepared_) prepare();
    folders_.emplace(FrameLayout(settings_.root, lane_.cameras, lane_.files), settings_.always_poll);
    const Milliseconds stale_after = std::max(lane_.time_limit.value_or(least_stale_age), least_stale_age);
    arrivals_.emplace(*folders_, lane_.judged, names_, lane_.intake,
                      Arrivals::Timing{settings_.settle, lane_.pair_timeout, stale_after}, age_alarm_);
    if (!folders_->sees_every_writer()) {
        log::info("lane {}: polling {}, where inotify would miss files", lane_.name, description());
    }
    folder_alarm_.clear();
}

void FolderWatcher::detach() {
    scan_.reset();
    scan_pause_.reset();
    arrivals_.reset();
    folders_.reset();
    needs_scan_ = true;
}

Clock::time_point FolderWatcher::step(Clock::time_point now) {
    if (folders_ && is_due(next_folder_check_, folder_check_period, now) && !folders_->is_current()) detach();
    if (!folders_) attach();
    if (is_due(next_volume_check_, VolumeWatch::period, now)) {
        volume_.note_free_bytes(std::filesystem::space(settings_.root).available);
    }

    const FolderEvents::Batch batch = folders_->take(now);
    needs_scan_ = needs_scan_ || batch.is_incomplete;
    arrivals_->note(batch, now);
    for (const std::string& path : batch.strays) names_.note_stray(path);
    for (const std::string& folder : batch.other_folders) names_.note_other_folder(folder);
    const bool is_polled = !folders_->sees_every_writer();
    auto next = Clock::time_point::max();
    if (lane_.judged.ledger().is_damaged()) {
        // A scan could no longer tell which files have been judged.
        scan_.reset();
        scan_pause_.reset();
    } else if (scan_) {
        next = advance_scan(now);
    } else if (std::exchange(needs_scan_, false)) {
        start_scan(true, std::nullopt, next = now);
    } else if (is_polled && now >= next_poll_) {
        start_scan(is_due(next_sweep_, sweep_period, now), scan_start_, next = now);
    } else if (is_polled) {
        next = next_poll_;
    }
    next = std::min(next, arrivals_->review({Clock::now(), wall_now()}));
    // Until the first scan is over, it is not known whether the lane has frames.
    if ((!scan_ || found_since_) && is_due(next_name_check_, NameWatch::period, now)) {
        names_.review(folders_->layout(), now);
    }
    return next;
}

void FolderWatcher::start_scan(bool sweeps_ledger, std::optional<Clock::time_point> since,
                               Clock::time_point now) {
    found_since_ = since;
    scan_start_ = now;
    scan_pause_ = lane_.intake.pause_timeouts();
    scan_.emplace(*folders_, lane_.judged, names_, sweeps_ledger);
    scan_->list_some();
}

Clock::time_point FolderWatcher::advance_scan(Clock::time_point now) {
    if (scan_->is_listing()) {
        scan_->list_some();
        return now;
    }
    // Where a lane has a time limit, it sheds the live frames that are too many.
    const bool is_paced = !found_since_ || !lane_.time_limit;
    if ((is_paced && lane_.intake.backlog() >= most_backlog) || arrivals_->size() >= most_pending) {
        return now + Microseconds(500);
    }
    if (const auto group = scan_->next_group(); !group.empty()) {
        arrivals_->note_found(group, found_since_, now);
        return now;
    }
    if (!needs_scan_) scan_pause_.reset();
    if (!scan_->sweep_some()) {
        scan_.reset();
        next_poll_ = now + poll_period;
    }
    return now;
}

void FolderWatcher::wait(Clock::time_point until) const {
    const std::chrono::nanoseconds left = until - Clock::now();
    if (left.count() <= 0) return;
    const timespec timeout{0, left.count()};
    std::array<pollfd, 2> watched{
        {{stop_wakeup_.descriptor(), POLLIN, 0}, {folders_ ? folders_->descriptor() : -1, POLLIN, 0}}};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
}

}  // namespace oresight
