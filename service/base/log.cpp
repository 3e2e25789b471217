#include "service/base/log.hpp"

#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <cstdlib>

#include "service/base/text.hpp"

namespace oresight::log {
namespace {

/// journald takes a line's priority from such a prefix.
class PriorityFlag final : public spdlog::custom_flag_formatter {
public:
    void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
                spdlog::memory_buf_t& out) override {
        const std::string_view priority = message.level == spdlog::level::err    ? SD_ERR
                                          : message.level == spdlog::level::warn ? SD_WARNING
                                                                                 : SD_INFO;
        out.append(priority);
    }
    [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
        return std::make_unique<PriorityFlag>();
    }
};

bool writes_to_journald() {
    const char* stream = std::getenv("JOURNAL_STREAM");
    struct stat status {};
    return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
           stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

/// spdlog's own default logger is null after its shutdown, when an abandoned thread may still write.
std::shared_ptr<spdlog::logger>& current_logger() {
    static auto logger = spdlog::default_logger();
    return logger;
}

void use(std::shared_ptr<spdlog::logger> logger, const std::string& pattern) {
    auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
    formatter->add_flag<PriorityFlag>('*').set_pattern(pattern);
    logger->set_formatter(std::move(formatter));
    current_logger() = std::move(logger);
}

}  // namespace

void start_command_log() {
    use(spdlog::stderr_logger_mt("command"), "oresight: %v");
}

void start_daemon_log() {
    spdlog::init_thread_pool(1024, 1);
    use(spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("daemon"),
        writes_to_journald() ? "%*%v" : "%Y-%m-%dT%T.%eZ %l: %v");
}

void show_only_trouble() {
    spdlog::set_level(spdlog::level::warn);
}

void finish() {
    spdlog::shutdown();
}

void write(Level level, std::string_view message) {
    constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    current_logger()->log(levels.at(static_cast<std::size_t>(level)), printable(message));
}

}  // namespace oresight::log
