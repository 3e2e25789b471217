#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "service/base/error.hpp"

namespace oresight {

using Path = std::filesystem::path;
using Bytes = std::span<const std::uint8_t>;

inline constexpr std::size_t megabyte = std::size_t{1} << 20U;

inline Bytes bytes_of(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
template <typename Plain>
Bytes bytes_in(const Plain& value) {
    return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}
inline std::string_view text_of(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// What `errno` means, in words.
std::string last_error();

class FileDescriptor {
public:
    FileDescriptor() = default;
    explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
    FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(other.release()) {}
    FileDescriptor& operator=(FileDescriptor other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~FileDescriptor();

    explicit operator bool() const { return descriptor_ >= 0; }
    [[nodiscard]] int get() const { return descriptor_; }
    int release() { return std::exchange(descriptor_, -1); }

private:
    int descriptor_ = -1;
};

/// Wakes a thread that waits in `poll`.
class Wakeup {
public:
    Wakeup();
    void signal() const;
    void clear() const;
    [[nodiscard]] int descriptor() const { return event_.get(); }

private:
    FileDescriptor event_;
};

/// Never blocks, not even on a FIFO. On failure the descriptor is empty and `errno` is set.
FileDescriptor open_to_read(const Path& path);

/// Fills `into` from `offset` on, and returns how much there was. Throws `Error`.
std::size_t read_at(const FileDescriptor& file, std::uint64_t offset, std::span<std::uint8_t> into);

/// The size of an open file. Throws `Error` for anything but a regular file of at most `limit` bytes.
std::size_t checked_size(const FileDescriptor& file, const Path& path, std::size_t limit);

std::string read_file(const Path& path, std::size_t limit);

enum class Durability { cached, synced };

/// Readers see the whole file or none: it is written under a hidden name, then renamed.
void write_file(const Path& path, std::string_view content, Durability durability = Durability::cached);

}  // namespace oresight
