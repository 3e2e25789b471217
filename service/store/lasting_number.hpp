#pragma once

#include <atomic>
#include <memory>

#include "service/domain/result.hpp"

namespace oresight {

/// A number in named shared memory. It outlasts a crash of the process, though not of the machine, and
/// setting it never waits for a disk.
class LastingNumber {
public:
    /// Where the system has no shared memory to give, it lasts no longer than the process.
    LastingNumber(const std::string& name, Seq value);

    /// Any thread may call it.
    void raise_to(Seq value) {
        for (Seq old = *value_; old < value && !value_->compare_exchange_weak(old, value);) continue;
    }

    static std::optional<Seq> left_under(const std::string& name);
    static void remove(const std::string& name);

private:
    std::shared_ptr<std::atomic<Seq>> value_;
};

}  // namespace oresight
