#include "service/store/sequence.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

namespace oresight {
namespace {

constexpr Seq block = 10'000;

}  // namespace

Sequence::Sequence(const Path& state) : path_(state / "sequence") {
    std::error_code error;
    std::filesystem::create_directories(state, error);
    if (error) throw Error("cannot make the state folder {}: {}", state.string(), error.message());
    file_ = FileDescriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
    if (!file_) throw Error("{}: {}", path_.string(), last_error());
    if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
        throw Error("another oresight daemon is already using {}", state.string());
    }
    fsync(open_to_read(state).get());
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot_id_;
    boot_id_.resize(36, '?');
}

Sequence::Start Sequence::start_after(Seq newest_in_journal) {
    std::string writer_boot_id;
    if (file_size(path_) > 0 && !(std::ifstream(path_) >> reserved_ >> published_ >> writer_boot_id)) {
        throw Error(
            "{} is damaged. Replace its content with 'N N -', where N is above every seq that a client has "
            "seen",
            path_.string());
    }
    const bool is_same_boot = writer_boot_id == boot_id_ && !boot_id_.starts_with('?');
    published_ = std::max(is_same_boot ? published_ : reserved_, newest_in_journal);
    const Start start{std::max(reserved_, published_) + 1, published_};
    reserve_through(start.next);
    return start;
}

bool Sequence::write_line() const {
    // Always the same length and within one sector, so it needs no free space and is written whole.
    const std::string line = fmt::format("{:19} {:19} {}\n", reserved_, published_, boot_id_);
    return pwrite(file_.get(), line.data(), line.size(), 0) == std::ssize(line);
}

void Sequence::reserve_exactly(Seq reserved) {
    std::unique_lock lock(mutex_);
    reserved_ = reserved;
    const bool is_written = write_line();
    lock.unlock();
    if (!is_written || fdatasync(file_.get()) != 0) {
        throw Error("cannot write {}: {}", path_.string(), last_error());
    }
    safely_reserved_ = reserved;
}

void Sequence::reserve_through(Seq seq) {
    if (seq <= safely_reserved_) return;
    const std::scoped_lock lock(reserving_mutex_);
    if (seq > safely_reserved_) reserve_exactly(round_up(seq, block));
}

void Sequence::top_up() {
    std::unique_lock lock(mutex_);
    const Seq wanted = published_ + block / 2;
    lock.unlock();
    reserve_through(wanted);
}

void Sequence::note_published(Seq seq) {
    const std::scoped_lock lock(mutex_);
    published_ = seq;
    std::ignore = write_line();  // it only sharpens the gap that is reported after a crash
}

void Sequence::close() {
    reserve_exactly(published_);
}

}  // namespace oresight
