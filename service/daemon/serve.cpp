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
    return block_signals({SIGTERM, SIGINT, SIGHUP});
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

/// Feeds systemd's watchdog only while no step of the pipeline is stuck.
std::jthread start_reporting(Daemon& daemon) {
    std::uint64_t microseconds = 0;
    const bool has_watchdog = sd_watchdog_enabled(0, &microseconds) > 0;
    const Microseconds watchdog = has_watchdog ? Microseconds(microseconds) : std::chrono::seconds(20);
    return every(std::min<Clock::duration>(watchdog / 4, std::chrono::seconds(1)),
                 [&daemon, watchdog, was_stuck = false]() mutable {
                     const auto activity = daemon.supervision().progress.stuck(watchdog / 2);
                     if (activity && !was_stuck) log::error("stuck while {}", *activity);
                     was_stuck = activity.has_value();
                     notify(activity ? fmt::format("STATUS=stuck while {}", *activity)
                                     : "WATCHDOG=1\nSTATUS=" + to_summary(daemon.status()));
                 });
}

}  // namespace

void run_daemon(const Path& config_file) {
    const sigset_t signals = take_over_signals();
    allow_more_files();
    log::start_daemon_log();
    {
        Daemon daemon(read_config(config_file));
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
