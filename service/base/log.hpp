#pragma once

#include <fmt/core.h>

#include <string_view>

/// Messages go to standard error through spdlog, whose headers are too heavy to include everywhere.
namespace oresight::log {

enum class Level { info, warning, error };

void start_command_log();
/// Lines get a time, or a priority under journald. Another thread writes them, so that a stuck reader
/// cannot delay a verdict.
void start_daemon_log();
void show_only_trouble();
/// Writes the lines that are still queued.
void finish();

void write(Level level, std::string_view message);

template <typename... Arguments>
void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(Level::info, fmt::format(format, std::forward<Arguments>(arguments)...));
}
template <typename... Arguments>
void warning(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(Level::warning, fmt::format(format, std::forward<Arguments>(arguments)...));
}
template <typename... Arguments>
void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(Level::error, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace oresight::log
