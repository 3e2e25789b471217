#pragma once

#include <string_view>

#include "service/base/names.hpp"
#include "service/base/time.hpp"

namespace oresight::tools {

enum class Format { table, jsonl, csv };

/// To standard output. A failure shows at `flush_output`.
void print_line(std::string_view line);
/// Throws `Error` where any output was lost.
void flush_output();
[[nodiscard]] bool output_has_failed();

/// Drawn on standard error where that is a terminal. One thread at a time uses it.
class ProgressBar {
public:
    explicit ProgressBar(std::size_t total);
    ~ProgressBar() { hide(); }
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// Call it before printing a line.
    void make_way();
    void show(std::size_t done);
    void hide();

private:
    std::size_t total_;
    bool is_wanted_;
    bool shares_terminal_;
    bool is_visible_ = false;
    Clock::time_point started_ = Clock::now();
    Clock::time_point next_draw_ = started_ + Milliseconds(200);
};

}  // namespace oresight::tools

template <>
inline constexpr auto oresight::names_of<oresight::tools::Format> = spelled("table", "jsonl", "csv");
