#include "service/daemon/serve.hpp"

#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include <csignal>

#include "service/base/log.hpp"
#include "service/base/signals.hpp"
#include "service/base/ticker.hpp"
#include "service/daemon/daemon.hpp"

namespace oresight {
namespace {

sigset_t take_over_signals() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk
    return take_signals({SIGTERM, SIGINT, SIGHUP});
}

/// The usual soft limit of 1024 is too low for many lanes and clients.
void allow_more_files() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

void notify(const std::string& message) {
    sd_notify(0, message.c_str());
}

/// Feeds systemd's watchdog only while no inspection is stuck. A restart would not mend a disk or a share.
std::jthread start_reporting(Daemon& daemon) {
    std::uint64_t microseconds = 0;
    const bool has_watchdog = sd_watchdog_enabled(0, &microseconds) > 0;
    const Microseconds watchdog = has_watchdog ? Microseconds(microseconds) : std::chrono::seconds(20);
    return every(std::min<Clock::duration>(watchdog / 4, std::chrono::seconds(1)),
                 [&daemon, watchdog, was_stuck = false]() mutable {
                     const auto lane = daemon.stuck_lane(watchdog / 2);
                     if (lane && !was_stuck) log::error("lane {}: stuck while inspecting a frame", *lane);
                     was_stuck = lane.has_value();
                     notify(lane ? "STATUS=stuck while inspecting a frame"
                                 : "WATCHDOG=1\nSTATUS=" + to_summary(daemon.status()));
                 });
}

/// A start can take minutes where a device hangs, and must not outlast a stop for long.
Daemon::Running start_unless_stopped(const Path& config_file) {
    constexpr std::chrono::seconds grace(3);
    auto started = std::async(std::launch::async, [&] { return Daemon::start(read_config(config_file)); });
    const auto is_told_to_stop = [] {
        sigset_t pending;
        sigpending(&pending);
        return sigismember(&pending, SIGTERM) == 1 || sigismember(&pending, SIGINT) == 1;
    };
    while (started.wait_for(Milliseconds(100)) != std::future_status::ready) {
        if (!is_told_to_stop() || started.wait_for(grace) == std::future_status::ready) continue;
        log::info("stopped before it was ready");
        log::finish();
        std::quick_exit(EXIT_SUCCESS);
    }
    return started.get();
}

}  // namespace

void run_daemon(const Path& config_file) {
    const sigset_t signals = take_over_signals();
    allow_more_files();
    log::start_daemon_log();
    {
        const Daemon::Running running = start_unless_stopped(config_file);
        Daemon& daemon = *running;
        const std::jthread reporting = start_reporting(daemon);
        notify("READY=1\nSTATUS=" + to_summary(daemon.status()));
        for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
            notify(fmt::format("RELOADING=1\nMONOTONIC_USEC={}",
                               std::chrono::floor<Microseconds>(Clock::now().time_since_epoch()).count()));
            daemon.reload();
            notify("READY=1\nSTATUS=" + to_summary(daemon.status()));
        }
        notify("STOPPING=1");
        log::info("stopping after the pairs in hand");
    }
    log::info("stopped");
}

}  // namespace oresight
