// Makes every folder seem to be on the file system that VOLUME_KIND names by its magic number. Its inode
// numbers move by the size of the file VOLUME_MOUNTS, as FAT's do at a remount. Each search for a hole is
// logged.
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, concurrency-mt-unsafe)
extern "C" int fstatfs(int descriptor, struct statfs* volume) {
    const auto result = syscall(SYS_fstatfs, descriptor, volume);
    if (const char* kind = std::getenv("VOLUME_KIND")) volume->f_type = std::strtol(kind, nullptr, 0);
    return static_cast<int>(result);
}

extern "C" int statx(int folder, const char* path, int flags, unsigned mask, struct statx* status) {
    struct stat mounts {};
    if (const char* file = std::getenv("VOLUME_MOUNTS")) stat(file, &mounts);
    const auto result = syscall(SYS_statx, folder, path, flags, mask, status);
    status->stx_ino += static_cast<unsigned>(mounts.st_size);
    return static_cast<int>(result);
}

extern "C" off_t lseek(int descriptor, off_t offset, int whence) {
    if (whence == SEEK_HOLE) std::fputs("SEEK_HOLE\n", stderr);
    return syscall(SYS_lseek, descriptor, offset, whence);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, concurrency-mt-unsafe)
