#include "service/base/files.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "service/base/error.hpp"

namespace oresight {

std::string last_error() {
    return std::generic_category().message(errno);
}

FileDescriptor::~FileDescriptor() {
    if (descriptor_ >= 0) close(descriptor_);
}

Wakeup::Wakeup() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!event_) throw Error("cannot create an event descriptor: {}", last_error());
}

void Wakeup::signal() const {
    eventfd_write(event_.get(), 1);
}

void Wakeup::clear() const {
    eventfd_t rings = 0;
    eventfd_read(event_.get(), &rings);
}

FileDescriptor open_to_read(const Path& path) {
    return FileDescriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

std::size_t read_at(const FileDescriptor& file, std::uint64_t offset, std::span<std::uint8_t> into) {
    std::size_t filled = 0;
    while (filled < into.size()) {
        const ssize_t got =
            pread(file.get(), &into[filled], into.size() - filled, static_cast<off_t>(offset + filled));
        if (got < 0) throw Error("{}", last_error());
        if (got == 0) break;
        filled += static_cast<std::size_t>(got);
    }
    return filled;
}

std::size_t checked_size(const FileDescriptor& file, const Path& path, std::size_t limit) {
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) throw Error("{}: {}", path.string(), last_error());
    if (S_ISDIR(status.st_mode)) throw Error("{}: this is a folder, and a file is needed", path.string());
    if (!S_ISREG(status.st_mode)) throw Error("{}: not a regular file", path.string());
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > limit) throw Error("{}: larger than the limit of {} MB", path.string(), limit / megabyte);
    return size;
}

std::string read_file(const Path& path, std::size_t limit) {
    const FileDescriptor file = open_to_read(path);
    std::string content(checked_size(file, path, limit), '\0');
    content.resize(read_at(file, 0, {reinterpret_cast<std::uint8_t*>(content.data()), content.size()}));
    return content;
}

void write_file(const Path& path, std::string_view content, Durability durability) {
    const Path hidden = path.parent_path() / ("." + path.filename().string() + ".part");
    std::ofstream file(hidden, std::ios::binary);
    file << content;
    file.close();
    const auto sync = [&](const Path& what) {
        return durability == Durability::cached || fsync(open_to_read(what).get()) == 0;
    };
    if (file.fail() || !sync(hidden) || std::rename(hidden.c_str(), path.c_str()) != 0) {
        const std::string cause = last_error();
        unlink(hidden.c_str());
        throw Error("cannot write {}: {}", path.string(), cause);
    }
    sync(path.parent_path());
}

}  // namespace oresight
