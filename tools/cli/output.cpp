#include "tools/cli/output.hpp"

#include <unistd.h>

#include <cstdio>

#include "service/base/error.hpp"
#include "service/base/files.hpp"

namespace oresight::tools {

void print_line(std::string_view line) {
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
}

bool output_has_failed() {
    return std::ferror(stdout) != 0;
}

void flush_output() {
    if (std::fflush(stdout) != 0) throw Error("cannot write the output: {}", last_error());
    if (output_has_failed()) throw Error("some of the output could not be written");
}

ProgressBar::ProgressBar(std::size_t total)
    : total_(total), is_wanted_(isatty(STDERR_FILENO) != 0), shares_terminal_(isatty(STDOUT_FILENO) != 0) {}

void ProgressBar::make_way() {
    if (!shares_terminal_ || !is_visible_) return;
    hide();
    next_draw_ = {};
}

void ProgressBar::show(std::size_t done) {
    constexpr std::size_t width = 30;
    if (!is_wanted_ || Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + Milliseconds(100);
    const double rate = static_cast<double>(done) / Seconds(Clock::now() - started_).count();
    fmt::print(stderr, "\r[{:<{}}] {}/{} pairs, {:.0f} a second, {:.0f} s left\x1b[K",
               std::string(width * done / total_, '#'), width, done, total_, rate,
               static_cast<double>(total_ - done) / rate);
    is_visible_ = true;
}

void ProgressBar::hide() {
    if (std::exchange(is_visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace oresight::tools
