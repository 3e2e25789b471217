#include "service/capture/arrivals.hpp"

#include <fcntl.h>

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
    if (fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN ? std::optional(true) : std::nullopt;
    fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return false;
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
    pending.next_look = {};
    return pending;
}

void Arrivals::note(std::span<const FolderEvent> events) {
    using enum FolderEvent::Kind;
    for (const auto& [kind, file] : events) {
        if (kind == removed) {
            pending_.erase(file);
            if (!status_of(path_of(file))) claims_.forget(file);
        } else if (kind != touched) {
            Pending& pending = track(file);
            pending.writer = kind == written ? Writer::at_work : Writer::done;
            pending.was_written = pending.was_written || kind != closed;
            pending.last_change = Clock::now();
            if (kind == written) pending.next_look = pending.last_change + Milliseconds(10);
        }
    }
    for (const auto& [kind, file] : events) {
        if (kind != touched) continue;
        // `touch` opens and closes a file without writing to it.
        if (const auto pending = pending_.find(file);
            pending != pending_.end() && pending->second.was_written)
            continue;
        if (const auto status = status_of(path_of(file))) claims_.restamp(file, status->stamp);
    }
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
    for (auto entry = pending_.begin(); entry != pending_.end();) {
        auto& [file, pending] = *entry;
        const State state = pending.next_look <= now ? look_at(file, pending) : State::waiting;
        if (state == State::ready) ready.push_back(file);
        if (state == State::waiting) {
            const auto quiet = now - pending.last_change;
            // A close is reported a moment before the kernel forgets the writer, so the first looks are
            // quick.
            if (pending.next_look <= now)
                pending.next_look =
                    now + std::clamp<Clock::duration>(quiet / 2, Microseconds(50), Milliseconds(20));
            if (quiet < longest_pause_of_a_writer) intake_.prolong(std::string(frame_id_of(file.name)));
            next_look = std::min(next_look, pending.next_look);
        }
        entry = state == State::gone ? pending_.erase(entry) : std::next(entry);
    }

    std::ranges::sort(ready, {}, [this](const WatchedFile& file) { return pending_.at(file).turn; });
    for (auto first = ready.begin(); first != ready.end();) {
        const auto is_same_frame = [&](const WatchedFile& file) {
            return file.side == first->side && frame_id_of(file.name) == frame_id_of(first->name);
        };
        // Twins that a scan found have neighbouring turns, but the other side's files may lie between them.
        const auto same_id_end = std::find_if(first, ready.end(), [&](const WatchedFile& file) {
            return frame_id_of(file.name) != frame_id_of(first->name);
        });
        const auto last = std::stable_partition(std::next(first), same_id_end, is_same_frame);
        hand_in({first, last});
        first = last;
    }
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
    if (is_held == true) return State::waiting;

    if (const auto judged = claims_.stamp_of(file)) {
        if (pending.was_written ? judged == status->stamp : judged->identity == status->stamp.identity)
            return State::gone;
    }
    const auto quiet = Clock::now() - pending.last_change;
    if (!status->is_regular) return State::ready;
    if (pending.writer == Writer::at_work) {
        // No close follows a new link, or a close that was lost when the event queue overflowed.
        const bool is_surely_free = is_held.has_value() || !folders_.sees_every_writer();
        if (quiet < (is_surely_free ? Clock::duration(timing_.settle) : longest_pause_of_a_writer))
            return State::waiting;
    }
    if (pending.writer == Writer::unknown && !is_held.has_value() && quiet < timing_.settle)
        return State::waiting;
    if ((!opened || may_be_unfinished(opened, status->size)) && quiet < timing_.pair_timeout)
        return State::waiting;
    return State::ready;
}

void Arrivals::hand_in(std::span<const WatchedFile> same_frame) {
    std::vector<std::string> names;
    std::vector<Receipt> receipts;
    VersionCheck is_meant;
    Pending pending;
    for (const WatchedFile& file : same_frame) {
        pending = pending_.extract(file).mapped();
        Claims::Ticket ticket = claims_.claim(file, path_of(file), pending.stamp);
        names.push_back(file.name);
        receipts.push_back(std::move(ticket.receipt));
        is_meant = std::move(ticket.is_meant);
    }
    const Side side = same_frame.front().side;
    Frame frame = frame_of_files(folders_.folder(side), side, names, is_meant);
    frame.arrival = pending.last_change;
    frame.is_stale = pending.is_stale;
    frame.receipts = std::move(receipts);
    intake_.submit(std::move(frame));
}

}  // namespace oresight
