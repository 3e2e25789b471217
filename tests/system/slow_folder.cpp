#include "tests/system/slow_folder.hpp"

#include <fcntl.h>
#include <sys/mman.h>

namespace oresight::test {

SlowFolder::SlowFolder(Path folder) : folder_(std::move(folder)) {
    const Path name = scratch_.write("control", std::string(sizeof *control_, '\0'));
    const FileDescriptor file(open(name.c_str(), O_RDWR | O_CLOEXEC));
    void* memory = mmap(nullptr, sizeof *control_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) throw Error("cannot map {}: {}", name.string(), last_error());
    control_ = static_cast<SlowFilesControl*>(memory);
}

SlowFolder::~SlowFolder() {
    heal();
    munmap(control_, sizeof *control_);
}

Words SlowFolder::environment() const {
    return {"LD_PRELOAD=" SLOW_FILES, "SLOW_FILES_FOLDER=" + folder_.string(),
            "SLOW_FILES_CONTROL=" + (scratch_ / "control").string()};
}

void SlowFolder::delay(unsigned kinds, Milliseconds each) {
    control_->delay_ms = static_cast<int>(each.count());
    control_->slow_calls = kinds;
}

void SlowFolder::await_blocked_call() const {
    await("a call to block", [this] { return control_->waiting > 0; });
}

}  // namespace oresight::test
