#include "service/store/lasting_number.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace oresight {
namespace {

std::string path_of(const std::string& name) {
    return "/oresight-" + name;
}

}  // namespace

LastingNumber::LastingNumber(const std::string& name, Seq value) {
    const FileDescriptor memory(shm_open(path_of(name).c_str(), O_RDWR | O_CREAT | O_EXCL, 0600));
    void* start = write(memory.get(), &value, sizeof value) == sizeof value
                      ? mmap(nullptr, sizeof value, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED) {
        remove(name);
        value_ = std::make_shared<std::atomic<Seq>>();
        return;
    }
    value_ = {static_cast<std::atomic<Seq>*>(start), [](void* mapped) { munmap(mapped, sizeof(Seq)); }};
}

std::optional<Seq> LastingNumber::left_under(const std::string& name) {
    const FileDescriptor memory(shm_open(path_of(name).c_str(), O_RDONLY, 0));
    Seq value = 0;
    return read(memory.get(), &value, sizeof value) == sizeof value ? std::optional(value) : std::nullopt;
}

void LastingNumber::remove(const std::string& name) {
    shm_unlink(path_of(name).c_str());
}

}  // namespace oresight
