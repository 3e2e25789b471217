#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "service/base/json.hpp"
#include "tests/support/files.hpp"

namespace oresight::test {

using Words = std::vector<std::string>;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

/// A time that only a real failure takes.
inline constexpr std::chrono::seconds patience(90);

/// This build's program, or the one that the environment's ORESIGHT_PROGRAM names.
std::string program();

/// Polls until `condition` holds. Throws after `patience`.
void await(const std::string& what, const std::function<bool()>& condition);

/// A child whose output goes to files. It is killed with its owner.
class Process {
public:
    /// `environment` holds NAME=value entries to add.
    explicit Process(Words command, const Words& environment = {});
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    [[nodiscard]] pid_t pid() const { return pid_; }
    void signal(int number) const;
    [[nodiscard]] bool has_ended();
    /// The exit status, or 128 plus the signal.
    int wait();

    [[nodiscard]] std::string out() const { return content_of(folder_ / "out"); }
    [[nodiscard]] std::string err() const { return content_of(folder_ / "err"); }

private:
    Scratch folder_;
    pid_t pid_ = 0;
    std::optional<int> status_;
};

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;

    [[nodiscard]] std::vector<Json> lines() const;
};

Outcome run(Words command, const Words& environment = {});
Outcome oresight(Words arguments, const Words& environment = {});

/// A result in short: "7 accept 200" with its sum, or "7 missing_back".
std::string brief(const Json& result);
Words briefs(const std::vector<Json>& results);

}  // namespace oresight::test
