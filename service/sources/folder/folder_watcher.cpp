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

/// True once for each period.
bool is_due(Clock::time_point& next, Clock::duration period) {
    const auto now = Clock::now();
    if (now < next) return false;
    next = now + period;
    return true;
}

}  // namespace

FolderWatcher::FolderWatcher(WatchSettings settings, Lane lane, Supervision& supervision)
    : settings_(std::move(settings)),
      lane_(std::move(lane)),
      progress_(supervision.progress),
      folder_alarm_(supervision.alarms, folder_unavailable, lane_.name),
      claims_(*lane_.ledger, settings_.after, {supervision.alarms, "cleanup_failed", lane_.name}),
      volume_(settings_.root, {supervision.alarms, "volume_filling", lane_.name}) {
    std::filesystem::create_directories(settings_.root);
    for (const Side side : sides_of(lane_.cameras)) {
        if (!find_side_folder(settings_.root, side)) {
            std::filesystem::create_directory(settings_.root / name_of(side));
        }
    }
    if (lane_.cameras == 1) require_no_back_frames(settings_.root);
    attach();
    start_scan(true);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void FolderWatcher::run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { stop_wakeup_.signal(); });
    // The last step takes in the files that were whole when the stop came.
    for (bool is_last = false; !is_last;) {
        is_last = stop.stop_requested();
        Clock::time_point next = Clock::now() + folder_check_period;
        try {
            const Progress::Step watching(progress_, "reading a watched folder");
            next = std::min(next, step());
        } catch (const std::exception& error) {
            folder_alarm_.raise(fmt::format("cannot watch {}: {}", settings_.root.string(), error.what()));
            detach();
        }
        wait(next);
    }
}

void FolderWatcher::attach() {
    folders_.emplace(settings_.root, lane_.cameras, settings_.always_poll);
    arrivals_.emplace(*folders_, claims_, lane_.intake,
                      Arrivals::Timing{settings_.settle, lane_.pair_timeout});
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

Clock::time_point FolderWatcher::step() {
    if (folders_ && is_due(next_folder_check_, folder_check_period) && !folders_->is_current()) detach();
    if (!folders_) attach();
    if (is_due(next_volume_check_, VolumeWatch::period)) {
        volume_.note_free_bytes(std::filesystem::space(settings_.root).available);
    }

    const FolderEvents::Batch batch = folders_->take();
    needs_scan_ = needs_scan_ || batch.is_incomplete;
    arrivals_->note(batch.events, !scan_ && !needs_scan_);
    if (lane_.ledger->is_damaged()) {
        // A scan could no longer tell which files have been judged.
        scan_.reset();
        scan_pause_.reset();
        return arrivals_->review();
    }
    if (!scan_ && std::exchange(needs_scan_, false)) {
        is_catching_up_ = true;
        start_scan(true);
    }
    if (!scan_ && !folders_->sees_every_writer() && Clock::now() >= next_poll_) {
        start_scan(is_due(next_sweep_, sweep_period));
    }

    const auto next_scan_step = scan_                           ? advance_scan()
                                : folders_->sees_every_writer() ? Clock::time_point::max()
                                                                : next_poll_;
    return std::min(next_scan_step, arrivals_->review());
}

void FolderWatcher::start_scan(bool sweeps_ledger) {
    scan_pause_ = lane_.intake.pause_timeouts();
    scan_.emplace(*folders_, claims_, *lane_.ledger, sweeps_ledger);
}

Clock::time_point FolderWatcher::advance_scan() {
    const auto now = Clock::now();
    if (scan_->is_listing()) {
        scan_->list_some();
        return now;
    }
    if (lane_.intake.backlog() >= most_backlog || arrivals_->size() >= most_pending) {
        return now + Microseconds(500);
    }
    if (const auto group = scan_->next_group(); !group.empty()) {
        arrivals_->note_found(group, is_catching_up_);
        return now;
    }
    if (!needs_scan_) scan_pause_.reset();
    if (!scan_->sweep_some()) {
        scan_.reset();
        is_catching_up_ = false;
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
