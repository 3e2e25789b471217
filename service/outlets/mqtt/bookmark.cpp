#include "service/outlets/mqtt/bookmark.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace oresight::mqtt {
namespace {

/// A kill cannot split one short write. Replacing the file would make ext4 write to the disk each time.
bool overwrite(const Path& path, std::string_view line) {
    const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return file && write(file.get(), line.data(), line.size()) == std::ssize(line);
}

}  // namespace

Bookmark::Bookmark(Path file, Seq newest) : file_(std::move(file)), seq_(newest) {
    if (Seq stored = 0; exists(file_)) {
        std::ifstream(file_) >> stored;  // a damaged one gives 0
        seq_ = std::clamp<Seq>(stored, 0, newest);
    }
    save();
}

void Bookmark::move_to(Seq seq) {
    seq_ = seq;
    const auto start = Clock::now();
    if (start < next_save_) return;
    save();
    const auto end = Clock::now();
    next_save_ = end + (end - start);
}

void Bookmark::save() try {
    const Seq seq = seq_;
    if (saved_ == seq) return;
    // The number only grows, so each line covers the one that was saved before it.
    const std::string line = fmt::format("{}\n", seq);
    if (!saved_ || !overwrite(file_, line)) write_file(file_, line);
    saved_ = seq;
} catch (const Error&) {
    return;  // on a full disk, an older place only repeats more
}

}  // namespace oresight::mqtt
