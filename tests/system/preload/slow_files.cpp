// Holds up calls on files under SLOW_FILES_FOLDER, as the file SLOW_FILES_CONTROL says.
#include "tests/system/preload/slow_files.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <thread>

namespace oresight::test {
namespace {

SlowFilesControl* control = nullptr;
const char* slow_folder = nullptr;

[[gnu::constructor]] void map_control() {
    slow_folder = std::getenv("SLOW_FILES_FOLDER");
    const char* name = std::getenv("SLOW_FILES_CONTROL");
    if (slow_folder == nullptr || name == nullptr) std::abort();
    const int file = open(name, O_RDWR | O_CLOEXEC);
    void* memory = mmap(nullptr, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) std::abort();
    close(file);
    control = static_cast<SlowFilesControl*>(memory);
}

/// A call's argument or result. Linux passes integers and pointers alike, so one signature forwards them all.
using Word = void*;

bool by_path(Word path) {
    if (path == nullptr) return false;
    return (static_cast<const char*>(path) + std::string("/")).starts_with(slow_folder + std::string("/"));
}

bool by_descriptor(Word descriptor) {
    const auto number = static_cast<int>(reinterpret_cast<std::intptr_t>(descriptor));
    std::array<char, PATH_MAX> path{};
    return readlink(("/proc/self/fd/" + std::to_string(number)).c_str(), path.data(), path.size() - 1) > 0 &&
           by_path(path.data());
}

bool is_slow(unsigned kind) {
    return control != nullptr && (control->slow_calls & kind) != 0;
}

void hold_up(unsigned kind) {
    ++control->waiting;
    if (const int delay_ms = control->delay_ms; delay_ms > 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(delay_ms));
    } else {
        while (is_slow(kind)) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    --control->waiting;
}

}  // namespace

// The label gives the wrapper the C library's name without clashing with its declaration.
#define WRAP(name, kind, is_in_folder)                                                              \
    Word slow_##name(Word, Word, Word, Word, Word) __asm__(#name);                                  \
    Word slow_##name(Word first, Word second, Word third, Word fourth, Word fifth) {                \
        static void* const next = dlsym(RTLD_NEXT, #name);                                          \
        const int earlier_error = errno;                                                            \
        if (is_slow(calls::kind) && (is_in_folder)) hold_up(calls::kind);                           \
        errno = earlier_error;                                                                      \
        return reinterpret_cast<decltype(&slow_##name)>(next)(first, second, third, fourth, fifth); \
    }

WRAP(fsync, syncs, by_descriptor(first))
WRAP(fdatasync, syncs, by_descriptor(first))

WRAP(write, writes, by_descriptor(first))
WRAP(writev, writes, by_descriptor(first))
WRAP(pwrite, writes, by_descriptor(first))
WRAP(pwrite64, writes, by_descriptor(first))
WRAP(ftruncate, writes, by_descriptor(first))
WRAP(ftruncate64, writes, by_descriptor(first))
WRAP(mkdir, writes, by_path(first))
WRAP(remove, writes, by_path(first))
WRAP(rename, writes, by_path(first) || by_path(second))
WRAP(unlink, writes, by_path(first))

WRAP(read, reads, by_descriptor(first))
WRAP(pread, reads, by_descriptor(first))
WRAP(pread64, reads, by_descriptor(first))

WRAP(access, lookups, by_path(first))
WRAP(fopen, lookups, by_path(first))
WRAP(fopen64, lookups, by_path(first))
WRAP(fstat, lookups, by_descriptor(first))
WRAP(fstatat, lookups, by_descriptor(first) || by_path(second))
WRAP(fstatfs, lookups, by_descriptor(first))
WRAP(inotify_add_watch, lookups, by_path(second))
WRAP(lstat, lookups, by_path(first))
WRAP(open, lookups, by_path(first))
WRAP(open64, lookups, by_path(first))
WRAP(openat, lookups, by_descriptor(first) || by_path(second))
WRAP(opendir, lookups, by_path(first))
WRAP(realpath, lookups, by_path(first))
WRAP(stat, lookups, by_path(first))
WRAP(statfs, lookups, by_path(first))
WRAP(statvfs, lookups, by_path(first))
WRAP(statx, lookups, by_descriptor(first) || by_path(second))

}  // namespace oresight::test
