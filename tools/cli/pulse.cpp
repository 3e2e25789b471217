#include <thread>

#include "service/base/priority.hpp"
#include "service/base/signals.hpp"
#include "service/daemon/config.hpp"
#include "service/eject/valves/valve_driver.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct PulseJob {
    Path config;
    std::string lane;
    std::optional<int> nozzle;
    int open_ms = 50;
    int pause_ms = 450;
};

/// Keeps the driver going until then. False where one of the `signals` has come.
bool drive_until(eject::ValveDriver& driver, Clock::time_point end, const sigset_t& signals) {
    for (auto now = Clock::now(); now < end; now = Clock::now()) {
        const timespec wait{
            0, std::max(std::min(end, driver.next_call()) - now, Clock::duration::zero()).count()};
        if (sigtimedwait(&signals, nullptr, &wait) > 0) return false;
        driver.fire({});
    }
    return true;
}

void pulse_each(const PulseJob& job, const eject::NozzleSettings& nozzles) {
    const sigset_t signals = take_signals({SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGTSTP, SIGQUIT});
    keep_time_closely();
    const auto driver = eject::make_driver(nozzles.driver, nozzles.count);
    driver->connect();
    for (int nozzle = job.nozzle.value_or(0); nozzle <= job.nozzle.value_or(nozzles.count - 1); ++nozzle) {
        print_line(fmt::format("nozzle {}", nozzle));
        flush_output();
        const auto start = Clock::now() + driver->pace().ahead;
        const eject::Pulse pulse{nozzle, {start, start + Milliseconds(job.open_ms)}};
        driver->fire({&pulse, 1});
        if (!drive_until(*driver, pulse.period.end + Milliseconds(job.pause_ms), signals)) break;
    }
    driver->close_all();
}

Exit pulse(const PulseJob& job) {
    const LaneConfig lane = read_config(job.config).lane_named(job.lane);
    if (!lane.nozzles) throw Error("lane {} has no nozzles", lane.name);
    const eject::NozzleSettings& nozzles = *lane.nozzles;
    if (job.nozzle >= nozzles.count) {
        throw Error("lane {} has the nozzles 0 to {}", lane.name, nozzles.count - 1);
    }
    if (const Milliseconds open(job.open_ms);
        open < nozzles.shortest_pulse || (nozzles.duty < 1 && open > Seconds(nozzles.duty))) {
        throw Error("--open-ms is outside what the lane's 'shortest_ms' and 'duty' allow");
    }
    try {
        pulse_each(job, nozzles);
    } catch (const Error& error) {
        throw Error("{}: {}", eject::describe(nozzles.driver), error.what());
    }
    return Exit::done;
}

}  // namespace

void add_pulse_command(Command program) {
    Command command =
        program.subcommand("pulse", "Open each of a lane's valves in turn, while no daemon drives them");
    PulseJob& job = command.runs(pulse);
    command.path("--config", job.config, "The service configuration").required();
    add_lane_option(command, job.lane);
    command.integer("--nozzle", job.nozzle, "Only this one, counted from 0")
        .quietly_within(0, eject::most_nozzles - 1);
    command.integer("--open-ms", job.open_ms, "For how long").within(1, 2000).shows_default();
    command.integer("--pause-ms", job.pause_ms, "Before the next").within(0, 60'000).shows_default();
}

}  // namespace oresight::tools
