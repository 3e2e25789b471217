#include "service/sources/folder/arrivals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "service/codec/image_header.hpp"

namespace oresight {
namespace {

/// A writer that has paused for this long no longer keeps its partner from timing out.
constexpr std::chrono::seconds longest_pause_of_a_writer(30);

/// The kernel grants a read lease only on a file that nobody has open for writing. Nothing where it will
/// not say: for another user's file, without CAP_LEASE.
std::optional<bool> is_open_for_writing(const FileDescriptor& file) {
    // A broken lease raises a signal, and this one is ignored by default.
    fcntl(file.get(), F_SETSIG, SIGURG);
    if (fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0) {
        return errno == EAGAIN ? std::optional(true) : std::nullopt;
    }
    fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return false;
}

/// Some writers give a file its size, close it, and open it again to fill it.
bool has_holes(const FileDescriptor& file, std::size_t size) {
    const off_t hole = lseek(file.get(), 0, SEEK_HOLE);
    return hole >= 0 && static_cast<std::size_t>(hole) < size;
}

bool may_be_unfinished(const FileDescriptor& file, std::size_t size, bool may_be_raw) {
    try {
        return !read_header(ImageBytes(file, size)).is_whole;
    } catch (const FrameError& error) {
        return error.fault().code == FaultCode::unreadable && (size == 0 || !may_be_raw);
    }
}

/// From one of a file's times to a later time, less what their coarseness could explain.
Clock::duration time_between(WallTime from, WallTime to) {
    constexpr std::chrono::years longest(10);
    const bool has_whole_seconds = from.time_since_epoch() % std::chrono::seconds(1) == Microseconds::zero();
    return std::clamp<Microseconds>(to - from - Milliseconds(has_whole_seconds ? 2000 : 10), {}, longest);
}

}  // namespace

Arrivals::Pending& Arrivals::track(const WatchedFile& file, Clock::time_point since, Clock::time_point now) {
    const auto [entry, is_first] = pending_.try_emplace(file, Pending{.unseen_since = since});
    Pending& pending = entry->second;
    if (is_first) pending.trigger = folders_.layout().trigger_of(file);
    pending.turn = ++turns_;
    pending.last_change = now;
    return pending;
}

void Arrivals::note(const FolderEvents::Batch& batch, Clock::time_point now) {
    using enum FolderEvent::Kind;
    for (const auto& [kind, file] : batch.events) {
        if (kind == removed) {
            pending_.erase(file);
            if (!status_of(path_of(file))) judged_.forget(file);
            continue;
        }
        if (kind != closed && has_been_overwritten(file, kind == moved_in)) hand_in_lost_version(file);
        Pending& pending = track(file, batch.since, now);
        pending.writer = kind == closed || kind == moved_in ? Writer::done : Writer::at_work;
        pending.was_written = pending.was_written || kind != closed;
        pending.is_new = pending.is_new || kind == created || kind == moved_in;
        if (pending.writer == Writer::done) pending.next_look = {};
    }
    note_found(batch.found, batch.since, now);
}

// Were a version that nobody saw simply skipped, its partner would pair with the next one.
bool Arrivals::has_been_overwritten(const WatchedFile& file, bool by_renaming) {
    const auto known = pending_.find(file);
    if (known == pending_.end()) return false;
    const Pending& pending = known->second;
    const bool is_finished_and_unseen =
        pending.writer == Writer::done && pending.was_written && pending.next_look == Clock::time_point();
    if (!is_finished_and_unseen) return false;
    if (by_renaming) return true;
    // A writer that opens a closed file again may only be finishing it. It is the next picture where the name
    // has been used before, and the other camera has finished its own file in between.
    const auto is_finished_partner = [&](const auto& entry) {
        return entry.first.side != file.side && entry.second.turn > pending.turn &&
               entry.second.writer == Writer::done && entry.second.trigger.id == pending.trigger.id;
    };
    return judged_.find(file) && std::ranges::any_of(pending_, is_finished_partner);
}

void Arrivals::hand_in_lost_version(const WatchedFile& file) {
    Frame frame = frame_of({&file, 1});
    frame.exposure = std::min(frame.exposure, pending_.at(file).unseen_since);
    frame.is_undated = true;
    frame.fetch = failing_with({FaultCode::unreadable, "it was overwritten before it had been read"});
    pending_.erase(file);
    intake_.submit(std::move(frame));
}

void Arrivals::note_found(std::span<const WatchedFile> files, std::optional<Clock::time_point> since,
                          Clock::time_point now) {
    for (const WatchedFile& file : files) {
        if (!pending_.contains(file)) track(file, since.value_or(now), now).was_unwatched = !since;
    }
}

Clock::time_point Arrivals::review(Moment moment) {
    const Clock::time_point now = moment.steady;
    auto next_look = Clock::time_point::max();
    std::vector<WatchedFile> ready;
    std::vector<WatchedFile> unfinished;
    for (auto entry = pending_.begin(); entry != pending_.end();) {
        auto& [file, pending] = *entry;
        const bool is_due = pending.next_look <= now;
        const State state = is_due ? look_at(file, pending, moment) : State::waiting;
        if (state == State::ready) ready.push_back(file);
        if (state == State::waiting) {
            const auto quiet = now - pending.last_change;
            // A close is reported a moment before the kernel forgets the writer, so the first looks are
            // quick.
            const Microseconds shortest_pause(pending.writer == Writer::at_work ? 10'000 : 50);
            if (is_due) {
                pending.next_look =
                    now + std::clamp<Clock::duration>(quiet / 2, shortest_pause, Milliseconds(20));
            }
            if (quiet < longest_pause_of_a_writer) unfinished.push_back(file);
            next_look = std::min(next_look, pending.next_look);
        }
        entry = state == State::gone ? pending_.erase(entry) : std::next(entry);
    }
    hand_in_by_turn(ready);
    for (const WatchedFile& file : unfinished) intake_.expect(frame_of({&file, 1}));
    return next_look;
}

Arrivals::State Arrivals::look_at(const WatchedFile& file, Pending& pending, Moment now) {
    const Path path = path_of(file);
    const FileDescriptor opened = open_to_read(path);
    const bool is_leased_by_writer = !opened && errno == EWOULDBLOCK;
    const auto is_held = is_leased_by_writer                      ? true
                         : opened && folders_.sees_every_writer() ? is_open_for_writing(opened)
                                                                  : std::nullopt;
    const Volume& volume = folders_.volume(file.side);
    auto status = opened ? status_of(opened) : status_of(path);
    if (!status) return State::gone;
    if (!volume.keeps_inodes) status = status->without_inode();
    date(file, pending, *status, now);

    const auto judged = pending.is_new ? judged_.recall(file) : judged_.find(file);
    // FAT's times are too coarse to tell two pictures apart with no inode to help.
    const auto is_unchanged = [&] {
        return judged->changed == status->stamp.changed &&
               (volume.keeps_inodes || has_content(opened, *status, *judged));
    };
    if (judged && status->is_version(*judged) && (!pending.was_written || is_unchanged())) return State::gone;
    pending.reuses_name = judged.has_value();
    if (is_held == true) return State::waiting;
    if (!status->is_regular) return State::ready;
    if (!is_whole(pending, is_raw_name(file.name), volume, opened, *status, is_held, now.steady)) {
        return State::waiting;
    }
    pending.stamp.digest = digest_of(opened, *status);
    note_if_unfinished(file, pending, opened, *status, now.steady);
    return judged ? compare(file, pending, *judged) : State::ready;
}

// Its pair gets a fault now. Should its writer finish it after all, that is still the old stone's picture.
void Arrivals::note_if_unfinished(const WatchedFile& file, Pending& pending, const FileDescriptor& opened,
                                  FileStatus status, Clock::time_point now) {
    constexpr std::size_t most_remembered = 1000;
    if (const auto earlier = unfinished_.extract(file)) {
        const FileStatus& part = earlier.mapped();
        pending.is_finished_late =
            !pending.is_new && status.size > part.size && has_content(opened, part, part.stamp);
    }
    if (status.size == 0 || now - pending.last_change < timing_.pair_timeout) return;
    if (unfinished_.size() == most_remembered) unfinished_.erase(unfinished_.begin());
    status.stamp = pending.stamp;
    unfinished_.emplace(file, status);
}

WallTime Arrivals::last_change_of_folders(const WatchedFile& file) const {
    WallTime last;
    for (Path folder = Path(file.name).parent_path(); !folder.empty(); folder = folder.parent_path()) {
        if (const auto status = status_of(path_of({file.side, folder}))) {
            last = std::max(last, status->changed());
        }
    }
    return last;
}

void Arrivals::date(const WatchedFile& file, Pending& pending, const FileStatus& status, Moment now) const {
    Clock::duration unseen = now.steady - std::exchange(pending.unseen_since, now.steady);
    if (std::exchange(pending.stamp, status.stamp) == status.stamp) return;
    pending.last_change = now.steady;
    // Another machine's clock may be off, so its times only tell old files from each other.
    const Clock::duration since_change = time_between(status.changed(), now.wall);
    if (pending.was_unwatched || (folders_.volume(file.side).is_local && since_change < unseen)) {
        unseen = since_change;
    }
    pending.age_in_place = time_between(status.modified, status.changed());
    if (pending.writer == Writer::unknown && !pending.was_unwatched) {
        // A folder that is moved in or renamed leaves the times of its files as they were.
        const Clock::duration in_folder = time_between(status.modified, last_change_of_folders(file));
        if (in_folder > unseen + pending.age_in_place + timing_.settle) pending.age_in_place = in_folder;
    }
    pending.exposure = status.size > 0
                           ? std::min(pending.exposure, now.steady - unseen - pending.age_in_place)
                           : Clock::time_point::max();
}

bool Arrivals::is_whole(const Pending& pending, bool may_be_raw, const Volume& volume,
                        const FileDescriptor& file, const FileStatus& status, std::optional<bool> is_held,
                        Clock::time_point now) const {
    const auto quiet = now - pending.last_change;
    // No close follows a new link, and one may have been lost when the event queue overflowed.
    const bool may_still_be_open =
        pending.writer == Writer::at_work && !is_held.has_value() && folders_.sees_every_writer();
    if (may_still_be_open && quiet < longest_pause_of_a_writer) return false;
    const bool is_known_closed =
        pending.writer == Writer::done || (pending.writer == Writer::unknown && is_held.has_value());
    if ((!is_known_closed || (volume.finds_holes_at_once && has_holes(file, status.size))) &&
        quiet < timing_.settle) {
        return false;
    }
    return quiet >= timing_.pair_timeout || (file && !may_be_unfinished(file, status.size, may_be_raw));
}

// To inotify and to a scan, `touch -m` looks just like writing the same picture again.
Arrivals::State Arrivals::compare(const WatchedFile& file, Pending& pending, const FileStamp& judged) {
    const bool is_same = judged.digest != 0 && judged.digest == pending.stamp.digest;
    pending.is_repeat = is_same || (judged.digest == 0 && !pending.is_new);
    const bool may_be_rewritten = pending.writer == Writer::unknown
                                      ? !pending.was_unwatched
                                      : pending.was_written && pending.writer == Writer::done;
    if (!is_same || may_be_rewritten) return State::ready;
    judged_.reclaim(file, path_of(file), pending.stamp);
    return State::gone;
}

void Arrivals::hand_in_by_turn(std::span<WatchedFile> files) {
    std::ranges::sort(files, {}, [this](const WatchedFile& file) { return pending_.at(file).turn; });
    while (!files.empty()) {
        const WatchedFile first = files.front();
        const auto same_id_end = std::ranges::find_if(files, [&](const WatchedFile& file) {
            return pending_.at(file).trigger.id != pending_.at(first).trigger.id;
        });
        // Twins such as 7.bmp and 7.png are one frame, and the other side's files may lie between them.
        const auto twins_end = std::stable_partition(
            files.begin(), same_id_end, [&](const WatchedFile& file) { return file.side == first.side; });
        hand_in({files.begin(), twins_end});
        files = {twins_end, files.end()};
    }
}

void Arrivals::hand_in(std::span<const WatchedFile> twins) {
    Frame frame = frame_of(twins);
    if (const Pending& pending = pending_.at(twins.front()); !pending.was_unwatched) {
        const bool is_too_old = pending.age_in_place > timing_.stale_after;
        if (is_too_old) {
            age_alarm_.raise(fmt::format(
                "{} was written {} s before it was put in place, so its stone is gone; if it is a live "
                "frame, set the clock of the machine that dates it",
                frame.origin, std::chrono::floor<std::chrono::seconds>(pending.age_in_place).count()));
        }
        if (std::exchange(has_age_alarm_, is_too_old) && !is_too_old) age_alarm_.clear();
    }
    for (const WatchedFile& file : twins) {
        names_.note_frame(file);
        frame.receipt.marks.push_back(
            judged_.claim(file, path_of(file), pending_.extract(file).mapped().stamp));
    }
    intake_.submit(std::move(frame));
}

Frame Arrivals::frame_of(std::span<const WatchedFile> twins) const {
    std::vector<std::string> paths;
    for (const WatchedFile& file : twins) paths.push_back(folders_.layout().path_of(file));
    const Side side = twins.front().side;
    const Pending& pending = pending_.at(twins.front());
    Frame frame = frame_of_files(folders_.layout().root(), side, pending.trigger, paths, pending.stamp);
    frame.arrival = pending.last_change;
    frame.exposure = std::min(pending.exposure, frame.arrival);
    frame.is_stale =
        pending.was_unwatched || pending.is_finished_late || pending.age_in_place > timing_.stale_after;
    frame.reuses_id = pending.reuses_name;
    frame.is_repeat = pending.is_repeat;
    frame.outlasts_stop = true;
    return frame;
}

}  // namespace oresight
