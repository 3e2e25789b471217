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
    fcntl(file.get(), F_SETSIG,
          SIGURG);  // a broken lease raises a signal, and this one is ignored by default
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

bool may_be_unfinished(const FileDescriptor& file, std::size_t size) {
    try {
        return !read_header(ImageBytes(file, size)).is_whole;
    } catch (const FrameError& error) {
        return error.fault().code == FaultCode::unreadable;
    }
}

}  // namespace

Arrivals::Pending& Arrivals::track(const WatchedFile& file) {
    Pending& pending = pending_[file];
    pending.turn = ++turns_;
    return pending;
}

void Arrivals::note(std::span<const FolderEvent> events, bool is_caught_up) {
    using enum FolderEvent::Kind;
    for (const auto& [kind, file] : events) {
        if (kind == removed) {
            pending_.erase(file);
            if (!status_of(path_of(file))) claims_.forget(file);
        } else if (kind != touched) {
            if (kind != closed && has_been_overwritten(file, kind == moved_in)) hand_in_lost_version(file);
            Pending& pending = track(file);
            pending.writer = kind == written ? Writer::at_work : Writer::done;
            pending.was_written = pending.was_written || kind != closed;
            pending.last_change = Clock::now();
            if (kind != written) pending.next_look = {};
        }
    }
    for (const auto& [kind, file] : events) {
        // `touch` opens and closes a file without writing to it.
        const auto pending = pending_.find(file);
        const bool may_be_new = pending != pending_.end() &&
                                (pending->second.was_written || pending->second.writer != Writer::done);
        if (kind != touched || may_be_new) continue;
        // Until a scan is over, the file may be a new picture under a name that the ledger knows.
        if (!is_caught_up && !claims_.is_in_flight(file)) continue;
        if (const auto status = status_of(path_of(file))) claims_.restamp(file, status->stamp);
    }
}

// Were a version that nobody saw simply skipped, its partner would pair with the next one.
bool Arrivals::has_been_overwritten(const WatchedFile& file, bool by_renaming) {
    const auto known = pending_.find(file);
    if (known == pending_.end()) return false;
    const Pending& pending = known->second;
    if (pending.writer != Writer::done || !pending.was_written || pending.next_look != Clock::time_point()) {
        return false;
    }
    if (by_renaming) return true;
    // A writer may also close a file and go on with it. Not so once its partner has come, where names recur.
    const auto partner = pending_.find({other(file.side), file.name});
    return partner != pending_.end() && partner->second.turn > pending.turn &&
           partner->second.writer == Writer::done && claims_.stamp_of(file);
}

void Arrivals::hand_in_lost_version(const WatchedFile& file) {
    Frame frame = frame_of({&file, 1});
    frame.fetch = failing_with({FaultCode::unreadable, "it was overwritten before it had been read"});
    pending_.erase(file);
    intake_.submit(std::move(frame));
}

void Arrivals::note_found(std::span<const WatchedFile> files, bool are_stale) {
    for (const WatchedFile& file : files) {
        if (!pending_.contains(file)) track(file).is_stale = are_stale;
    }
}

Clock::time_point Arrivals::review() {
    const auto now = Clock::now();
    auto next_look = Clock::time_point::max();
    std::vector<WatchedFile> ready;
    std::vector<WatchedFile> unfinished;
    for (auto entry = pending_.begin(); entry != pending_.end();) {
        auto& [file, pending] = *entry;
        const bool is_due = pending.next_look <= now;
        const State state = is_due ? look_at(file, pending) : State::waiting;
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

Arrivals::State Arrivals::look_at(const WatchedFile& file, Pending& pending) {
    const Path path = path_of(file);
    const FileDescriptor opened = open_to_read(path);
    const bool is_leased_by_writer = !opened && errno == EWOULDBLOCK;
    const auto is_held = is_leased_by_writer                      ? true
                         : opened && folders_.sees_every_writer() ? is_open_for_writing(opened)
                                                                  : std::nullopt;
    const auto status = opened ? status_of(opened) : status_of(path);
    if (!status) return State::gone;
    if (std::exchange(pending.stamp, status->stamp) != status->stamp) pending.last_change = Clock::now();
    pending.first_bytes =
        status->size > 0 ? std::min(pending.first_bytes, pending.last_change) : Clock::time_point::max();

    const auto judged = claims_.stamp_of(file);
    if (judged &&
        (pending.was_written ? judged == status->stamp : judged->identity == status->stamp.identity)) {
        return State::gone;
    }
    pending.reuses_name = judged.has_value();
    if (is_held == true) return State::waiting;
    if (!status->is_regular) return State::ready;

    const auto quiet = Clock::now() - pending.last_change;
    // No close follows a new link, and one may have been lost when the event queue overflowed.
    const bool may_still_be_open =
        pending.writer == Writer::at_work && !is_held.has_value() && folders_.sees_every_writer();
    if (may_still_be_open && quiet < longest_pause_of_a_writer) return State::waiting;
    const bool is_known_closed =
        pending.writer == Writer::done || (pending.writer == Writer::unknown && is_held.has_value());
    if ((!is_known_closed || has_holes(opened, status->size)) && quiet < timing_.settle) {
        return State::waiting;
    }
    if ((!opened || may_be_unfinished(opened, status->size)) && quiet < timing_.pair_timeout) {
        return State::waiting;
    }
    return State::ready;
}

void Arrivals::hand_in_by_turn(std::span<WatchedFile> files) {
    std::ranges::sort(files, {}, [this](const WatchedFile& file) { return pending_.at(file).turn; });
    while (!files.empty()) {
        const WatchedFile first = files.front();
        const auto same_id_end = std::ranges::find_if(files, [&](const WatchedFile& file) {
            return frame_id_of(file.name) != frame_id_of(first.name);
        });
        // Twins such as 7.bmp and 7.png are one frame, and the other side's files may lie between them.
        const auto twins_end = std::stable_partition(
            files.begin(), same_id_end, [&](const WatchedFile& file) { return file.side == first.side; });
        hand_in({files.begin(), twins_end});
        files = {twins_end, files.end()};
    }
}

void Arrivals::hand_in(std::span<const WatchedFile> twins) {
    std::vector<Receipt> receipts;
    VersionCheck is_meant;
    for (const WatchedFile& file : twins) {
        Claims::Ticket ticket = claims_.claim(file, path_of(file), pending_.at(file).stamp);
        receipts.push_back(std::move(ticket.receipt));
        is_meant = std::move(ticket.is_meant);
    }
    Frame frame = frame_of(twins, is_meant);
    frame.receipts = std::move(receipts);
    for (const WatchedFile& file : twins) pending_.erase(file);
    intake_.submit(std::move(frame));
}

Frame Arrivals::frame_of(std::span<const WatchedFile> twins, const VersionCheck& is_meant) const {
    std::vector<std::string> names(twins.size());
    std::ranges::transform(twins, names.begin(), &WatchedFile::name);
    const Side side = twins.front().side;
    const Pending& pending = pending_.at(twins.front());
    Frame frame = frame_of_files(folders_.folder(side), side, names, is_meant);
    frame.arrival = pending.last_change;
    frame.earliest = std::min(pending.first_bytes, frame.arrival);
    frame.is_stale = pending.is_stale;
    frame.history = {WallTime(Microseconds(pending.stamp.changed / 1000)), pending.reuses_name};
    return frame;
}

}  // namespace oresight
