#include "service/store/sequence.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <thread>

namespace oresight {
namespace {

constexpr Seq block = 10'000;
/// More than the longest log of the journal holds.
constexpr Seq jump_when_lost = 10'000'000;

std::string kernel_id(const char* name) {
    std::string id;
    std::ifstream(Path("/proc/sys/kernel/random") / name) >> id;
    id.resize(36, '?');
    return id;
}

/// An encoder that a killed daemon was just starting holds that daemon's lock for a moment.
bool take_lock(const FileDescriptor& file) {
    const auto deadline = Clock::now() + std::chrono::seconds(2);
    while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
        if (Clock::now() > deadline) return false;
        std::this_thread::sleep_for(Milliseconds(10));
    }
    return true;
}

}  // namespace

Sequence::Sequence(const Path& state, bool has_journal)
    : path_(state / "sequence"), boot_id_(kernel_id("boot_id")), run_id_(kernel_id("uuid")) {
    std::error_code error;
    std::filesystem::create_directories(state, error);
    if (error) throw Error("cannot make the state folder {}: {}", state.string(), error.message());
    file_ = FileDescriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
    if (!file_) throw Error("{}: {}", path_.string(), last_error());
    if (!take_lock(file_)) throw Error("another oresight daemon is already using {}", state.string());
    if (has_journal || file_size(path_) > 0) {
        read_file();
    } else {
        write_file(0);
        fsync(open_to_read(state).get());
    }
}

void Sequence::read_file() {
    std::ifstream file(path_);
    Seq reserved = 0;
    Seq published = 0;
    std::string boot_id;
    was_lost_ = !(file >> reserved >> published >> boot_id) || reserved < 0;
    if (was_lost_) return;
    reserved_ = issued_ = reserved;
    if (boot_id != boot_id_ || boot_id.starts_with('?')) return;
    // A file without a run's id was rewritten at each result.
    issued_ =
        file >> earlier_run_id_ ? LastingNumber::left_under(earlier_run_id_).value_or(reserved) : published;
}

Seq Sequence::start_after(Seq newest_in_journal) {
    issued_ = std::max(issued_.load(), newest_in_journal);
    if (was_lost_) {
        // With the journal gone too, only the clock is left.
        issued_ = newest_in_journal > 0
                      ? newest_in_journal + jump_when_lost
                      : std::chrono::floor<Milliseconds>(wall_now()).time_since_epoch().count();
    }
    next_ = std::max(reserved_.load(), issued_.load()) + 1;
    issued_at_top_up_ = next_;
    lasting_.emplace(run_id_, issued_);
    write_file(round_up(next_, block));
    if (!earlier_run_id_.empty()) LastingNumber::remove(earlier_run_id_);
    return issued_;
}

Sequence::Turn Sequence::next() {
    std::unique_lock lock(issuing_mutex_);
    const Seq seq = next_++;
    return {std::move(lock), seq, issued_.exchange(seq)};
}

void Sequence::write_file(Seq reserved) {
    // Always the same length and within one sector, so it needs no free space and is written whole.
    const std::string line = fmt::format("{:19} {:19} {} {}\n", reserved, issued_.load(), boot_id_, run_id_);
    if (pwrite(file_.get(), line.data(), line.size(), 0) != std::ssize(line) || fdatasync(file_.get()) != 0) {
        throw Error("cannot write {}: {}", path_.string(), last_error());
    }
    reserved_ = reserved;
}

void Sequence::reserve_through(Seq seq) {
    if (seq <= reserved_) return;
    const std::scoped_lock lock(file_mutex_);
    if (seq > reserved_) write_file(round_up(seq, block));
}

void Sequence::top_up() {
    constexpr Seq seconds_ahead = 30;
    const Seq issued = std::max(issued_.load(), issued_at_top_up_);
    reserve_through(issued +
                    std::max(block / 2, seconds_ahead * (issued - std::exchange(issued_at_top_up_, issued))));
}

void Sequence::close() {
    const std::scoped_lock lock(file_mutex_);
    write_file(issued_);
    LastingNumber::remove(run_id_);
}

}  // namespace oresight
