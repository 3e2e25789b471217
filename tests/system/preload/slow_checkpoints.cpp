// Pauses each of SQLite's checkpoints twice, and says so on stderr: as it begins, and once it has read the
// log's header. No system call comes at that second point, so this wraps the database file's methods.
#include <sqlite3.h>

#include <cstdio>
#include <thread>

namespace {

constexpr int checkpoint_lock = 1;

const sqlite3_io_methods* plain = nullptr;
thread_local bool is_in_checkpoint = false;

void pause_at(const char* line) {
    std::fputs(line, stderr);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
}

int lock(sqlite3_file* file, int first, int count, int flags) {
    if (first != checkpoint_lock || count != 1) return plain->xShmLock(file, first, count, flags);
    const bool takes = (flags & SQLITE_SHM_LOCK) != 0;
    if (takes) pause_at("a checkpoint begins\n");
    const int status = plain->xShmLock(file, first, count, flags);
    is_in_checkpoint = takes && status == SQLITE_OK;
    return status;
}

/// A checkpoint calls this right after it has read a header that is new to it.
int unfetch(sqlite3_file* file, sqlite3_int64 offset, void* page) {
    if (is_in_checkpoint) pause_at("a checkpoint has read the header\n");
    return plain->xUnfetch(file, offset, page);
}

int wrap(sqlite3* database, char** /*message*/, const sqlite3_api_routines* /*api*/) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (file == nullptr || file->pMethods == nullptr) return SQLITE_OK;
    static const sqlite3_io_methods slow = [&] {
        plain = file->pMethods;
        sqlite3_io_methods methods = *plain;
        methods.xShmLock = lock;
        methods.xUnfetch = unfetch;
        return methods;
    }();
    if (file->pMethods == plain) file->pMethods = &slow;
    return SQLITE_OK;
}

[[gnu::constructor]] void wrap_every_database() {
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(wrap));
}

}  // namespace
