#pragma once

#include "service/base/time.hpp"
#include "tests/system/preload/slow_files.hpp"
#include "tests/system/process.hpp"

namespace oresight::test {

/// A folder on a bad disk or share, for a program that is started with `environment`. It starts out healthy.
class SlowFolder {
public:
    explicit SlowFolder(Path folder);
    /// Heals it, so that a failed test can still stop its daemon.
    ~SlowFolder();
    SlowFolder(const SlowFolder&) = delete;
    SlowFolder& operator=(const SlowFolder&) = delete;

    [[nodiscard]] Words environment() const;

    /// Those `calls` do not return until `heal`.
    void block(unsigned kinds) { delay(kinds, {}); }
    void delay(unsigned kinds, Milliseconds each);
    void heal() { control_->slow_calls = 0; }
    void await_blocked_call() const;

private:
    Path folder_;
    Scratch scratch_;
    SlowFilesControl* control_ = nullptr;
};

}  // namespace oresight::test
